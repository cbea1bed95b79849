#include "engine/symbols/kernel/module_binary.hpp"

#include <fmt/format.h>

#include "engine/symbols/kernel/kernel_memory.hpp"

namespace perfhost::symbols {

ModuleBinary::ModuleBinary(RecordedModule recorded, const KernelBinary& kernel,
                           const Origin& origin)
    : recorded_(std::move(recorded)),
      kernel_(kernel),
      origin_(origin),
      running_([this] { return find_running(); }),
      files_([this] { return locate_files(); }),
      file_([this] { return ModuleFile::open(files_.get().runtime_path); }),
      lines_([this] { return std::make_unique<ModuleLines>(files_.get().dwarf_path()); }) {}

ModuleBinary::Loaded ModuleBinary::find_running() const {
  const auto& [name, path, build_id] = recorded_;
  const auto* symbols = kernel_.running_symbols();
  if (symbols == nullptr ||
      (!build_id.empty() && !build_ids_match(build_id, origin_.here.module_build_id(name)))) {
    return {};
  }
  for (const auto& module : origin_.here.modules()) {
    if (module.name == name) return {symbols->module(name), module.start};
  }
  return {};
}

LocatedFiles ModuleBinary::locate_files() const {
  auto wanted = recorded_;
  if (wanted.build_id.empty() && running_.get().table != nullptr)
    wanted.build_id = origin_.here.module_build_id(wanted.name);
  return locate_module(wanted, origin_);
}

std::optional<Function> ModuleBinary::function_at(std::uint64_t offset) {
  const auto& name = recorded_.name;
  const auto* given = kernel_.given_symbols();
  const auto loaded =
      given != nullptr ? Loaded{given->module(name), given->module_start(name)} : running_.get();
  if (loaded.table != nullptr) return find_function(*loaded.table, offset, loaded.start);
  return file_.get() ? file_.get()->function_at(offset) : std::nullopt;
}

SourceLine ModuleBinary::line_at(std::uint64_t offset) {
  const auto* section = file_.get() ? file_.get()->section_at(offset) : nullptr;
  if (section == nullptr) return {};
  return lines_.get()->line_at(section->name, offset - section->start);
}

std::vector<SourceFrame> ModuleBinary::frames_at(std::uint64_t offset) {
  const auto line = line_at(offset);
  return line.path.empty() ? std::vector<SourceFrame>() : std::vector<SourceFrame>{{"", line}};
}

Code ModuleBinary::code_of(const Function& function) {
  if (const std::uint64_t start = kernel_.copied_module_start(recorded_.name))
    return kernel_.copied_code(function.start + start, function.length);
  if (why_not_in_memory().empty()) {
    return read_running_code(origin_.here, *kernel_.running_symbols(),
                             function.start + running_.get().start, function.length);
  }
  if (!file_.get()) throw MissingCode(why_no_code());
  return file_.get()->code_of(function);
}

std::string ModuleBinary::why_not_in_memory() const {
  if (running_.get().table == nullptr) return "that build of the module is not loaded here";
  return why_no_kernel_memory(origin_.here);
}

std::string ModuleBinary::why_no_code() const {
  if (kernel_.copied_module_start(recorded_.name) != 0) return {};
  const auto memory = why_not_in_memory();
  if (memory.empty() || file_.get()) return {};
  if (files_.get().searched.empty()) return memory + ", and it has no build id to find its file by";
  return fmt::format("{}, and as for its file, {}", memory, files_.get().why_not_found());
}

}  // namespace perfhost::symbols

#include "symbols/kernel_binary.hpp"

#include "kernel/file_descriptor.hpp"

namespace perfhost::symbols {

KernelBinary::KernelBinary(RecordedKernel recorded, const Origin& origin)
    : recorded_(std::move(recorded)), origin_(origin), source_([this] { return find_source(); }) {}

KernelBinary::Source KernelBinary::make_source(const kernel::FileDescriptor& file,
                                               bool is_running) const {
  auto symbols = std::make_unique<Kallsyms>(file);
  const std::uint64_t landmark = symbols->landmark(recorded_.landmark);
  if (symbols->landmark("_stext") == 0) {
    return {.problem = "this user may not see the kernel's addresses (see kernel.kptr_restrict)"};
  }
  const bool can_relocate = landmark != 0 && recorded_.landmark_address != 0;
  return {std::move(symbols), is_running, can_relocate ? landmark - recorded_.landmark_address : 0};
}

KernelBinary::Source KernelBinary::find_source() const {
  const auto verdict = origin_.compare_kernel();
  Source source{.problem = "the recording is of another kernel than the running one"};
  if (verdict != Origin::Verdict::different) {
    source = make_source(kernel::open_regular_file(origin_.here.kallsyms_path()), true);
  }
  // Many kernels start at the same address, but hardly two also end at the same.
  if (verdict == Origin::Verdict::cannot_tell && source.symbols &&
      (source.bias != 0 || source.symbols->landmark("_etext") != recorded_.end)) {
    return {.problem = "nothing in the recording shows that it is of the running kernel"};
  }
  if (source.symbols || origin_.kernel_build_id.empty()) return source;
  const auto saved = kernel::open_regular_file(origin_.paths.cache_folder + "/[kernel.kallsyms]/" +
                                               to_hex(origin_.kernel_build_id) + "/kallsyms");
  return saved ? make_source(saved, false) : std::move(source);
}

std::optional<Function> KernelBinary::function_at(std::uint64_t address) {
  const auto& source = source_.get();
  if (!source.symbols) return std::nullopt;
  return find_function(source.symbols->kernel(), address, source.bias);
}

const Kallsyms* KernelBinary::running_symbols() const {
  const auto& source = source_.get();
  return source.is_running ? source.symbols.get() : nullptr;
}

ModuleBinary::ModuleBinary(std::string name, std::string build_id, const KernelBinary& kernel,
                           const Origin& origin)
    : loaded_([name = std::move(name), build_id = std::move(build_id), &kernel, &origin] {
        const auto* symbols = kernel.running_symbols();
        if (symbols == nullptr ||
            (!build_id.empty() && !build_ids_match(build_id, origin.here.module_build_id(name)))) {
          return Loaded{};
        }
        for (const auto& module : origin.here.modules()) {
          if (module.name == name) return Loaded{symbols->module(name), module.start};
        }
        return Loaded{};
      }) {}

std::optional<Function> ModuleBinary::function_at(std::uint64_t offset) {
  const auto& loaded = loaded_.get();
  if (loaded.table == nullptr) return std::nullopt;
  return find_function(*loaded.table, offset, loaded.start);
}

}  // namespace perfhost::symbols

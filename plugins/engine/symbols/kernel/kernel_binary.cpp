#include "engine/symbols/kernel/kernel_binary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/symbols/kernel/kernel_copy.hpp"
#include "engine/symbols/kernel/kernel_memory.hpp"
#include "os/file_descriptor.hpp"

namespace perfhost::symbols {

KernelBinary::KernelBinary(RecordedKernel recorded, Origin origin)
    : recorded_(std::move(recorded)),
      origin_(std::move(origin)),
      source_([this] { return choose_source(); }),
      given_(read_given_source()),
      image_([this] {
        return std::make_unique<ElfBinary>(
            locate_kernel_image(origin_),
            ReferenceSymbol{recorded_.reference, recorded_.landmark_address});
      }) {
  // A refusal on a background thread would go unheard.
  if (!origin_.paths.kernel_image.empty()) image_.get();
}

KernelBinary::Source KernelBinary::read_given_source() const {
  const auto& path = origin_.paths.kernel_symbols;
  if (path.empty()) return origin_.paths.kernel_image.empty() ? find_cached_copy() : Source();
  auto source = make_source(path, false);
  if (source.symbols) return source;
  throw std::runtime_error(fmt::format("cannot use {} as kallsyms: {}", path,
                                       kernel::open_regular_file(path)
                                           ? "it gives no address for _text or _stext"
                                           : "it is not a readable file"));
}

// One of another boot has its code at other addresses.
KernelBinary::Source KernelBinary::find_cached_copy() const {
  for (const auto& folder : cached_kernel_copies(origin_)) {
    auto source = make_source(folder / "kallsyms", false);
    if (source.symbols && source.bias == 0) return source;
  }
  return {};
}

KernelBinary::Source KernelBinary::make_source(const std::string& path, bool is_running) const {
  auto symbols = std::make_unique<Kallsyms>(kernel::open_regular_file(path));
  const std::uint64_t reference = symbols->address_of(recorded_.reference);
  if (symbols->address_of("_stext") == 0 && symbols->address_of("_text") == 0) {
    return {.problem = "this user may not see the kernel's addresses (see kernel.kptr_restrict)"};
  }
  const bool can_relocate = reference != 0 && recorded_.landmark_address != 0;
  return {std::move(symbols), is_running, can_relocate ? reference - recorded_.landmark_address : 0,
          "", path};
}

std::string KernelBinary::saved_symbols_path() const {
  return origin_.paths.cache_folder + "/[kernel.kallsyms]/" + to_hex(origin_.kernel_build_id) +
         "/kallsyms";
}

KernelBinary::Source KernelBinary::choose_source() const {
  const auto verdict = origin_.compare_kernel();
  Source source{.problem = "the recording is of another kernel than the running one"};
  if (verdict != Origin::Verdict::different) {
    source = make_source(origin_.here.kallsyms_path(), true);
  }
  // Many kernels start at the same address, but hardly two also end at the same.
  if (verdict == Origin::Verdict::cannot_tell && source.symbols &&
      (source.bias != 0 || source.symbols->address_of("_etext") != recorded_.end)) {
    return {.problem = "nothing in the recording shows that it is of the running kernel"};
  }
  if (source.symbols || origin_.kernel_build_id.empty()) return source;
  const auto saved = saved_symbols_path();
  return kernel::open_regular_file(saved) ? make_source(saved, false) : std::move(source);
}

const KernelBinary::Source& KernelBinary::naming_source() const {
  return given_.symbols || !origin_.paths.kernel_image.empty() ? given_ : source_.get();
}

std::optional<Function> KernelBinary::function_at(std::uint64_t address) {
  const auto& source = naming_source();
  if (!source.symbols) return image_.get()->function_at(address);
  return find_function(source.symbols->kernel(), address, source.bias);
}

std::vector<std::string_view> KernelBinary::inlined_calls_at(std::uint64_t address) {
  // Every stack would wait for the DWARF of a whole kernel, so this is only on request.
  if (origin_.paths.kernel_image.empty()) return {};
  return image_.get()->inlined_calls_at(address);
}

SourceLine KernelBinary::call_site(std::uint64_t address, std::size_t call) {
  return image_.get()->call_site(address, call);
}

SourceLine KernelBinary::line_at(std::uint64_t address) { return image_.get()->line_at(address); }

std::vector<SourceFrame> KernelBinary::frames_at(std::uint64_t address) {
  return image_.get()->frames_at(address);
}

bool KernelBinary::has_copied_code() const {
  return given_.symbols && why_no_kernel_memory(copy_with(given_.path)).empty();
}

std::uint64_t KernelBinary::copied_module_start(const std::string& name) const {
  return has_copied_code() ? given_.symbols->module_start(name) : 0;
}

Code KernelBinary::copied_code(std::uint64_t address, std::uint64_t length) const {
  return read_running_code(copy_with(given_.path), *given_.symbols, address, length);
}

Code KernelBinary::code_of(const Function& function) {
  if (origin_.paths.kernel_image.empty() && has_copied_code())
    return copied_code(function.start + given_.bias, function.length);
  if (image_.get()->why_no_code().empty()) return image_.get()->code_of(function);
  if (const auto reason = why_no_code(); !reason.empty()) throw MissingCode(reason);
  return read_running_code(origin_.here, *running_symbols(), function.start + source_.get().bias,
                           function.length);
}

std::string KernelBinary::why_no_code() const {
  if (has_copied_code()) return {};
  const auto& files = image_.get()->files();
  if (!files.runtime_path.empty()) return {};
  const auto memory =
      running_symbols() != nullptr ? why_no_kernel_memory(origin_.here) : "it is not running here";
  if (memory.empty()) return {};
  if (origin_.paths.ignores_kernel_image) return memory + ", and --ignore-vmlinux was given";
  if (files.searched.empty())
    return memory + ", and it has no build id to find a vmlinux by: give --vmlinux";
  return fmt::format("{}, and no vmlinux has build id {}: give --vmlinux; looked for {}", memory,
                     to_hex(origin_.kernel_build_id), fmt::join(files.searched, ", "));
}

std::string KernelBinary::problem() const {
  const auto& problem = naming_source().problem;
  return problem.empty() || image_.get()->why_no_code().empty() ? "" : problem;
}

Search KernelBinary::search() const {
  auto search = image_.get()->search();
  if (const auto& source = naming_source(); source.symbols) {
    search.used.insert(search.used.begin(), source.path);
  } else if (!origin_.kernel_build_id.empty()) {
    search.tried.insert(search.tried.begin(), {origin_.here.kallsyms_path(), saved_symbols_path()});
  }
  return search;
}

const Kallsyms* KernelBinary::running_symbols() const {
  const auto& source = source_.get();
  return source.is_running ? source.symbols.get() : nullptr;
}

const Kallsyms* KernelBinary::given_symbols() const { return given_.symbols.get(); }

}  // namespace perfhost::symbols

#pragma once

#include <memory>

#include "engine/base/lazy.hpp"
#include "engine/symbols/elf/elf_binary.hpp"
#include "engine/symbols/kernel/kallsyms.hpp"
#include "engine/symbols/origin.hpp"

namespace perfhost::symbols {

// How the kernel lay in memory when it was recorded.
struct RecordedKernel {
  std::string reference;  // "_text" or "_stext".
  std::uint64_t landmark_address = 0;
  std::uint64_t end = 0;
};

// The kernel, wherever it now lies. Its names come from the first of these that there is: the list
// or the image that the user gave, the running kernel or a saved list of the same build, and an
// image of that build.
class KernelBinary : public Binary {
 public:
  // Throws std::runtime_error if a file that the user gave will not do.
  KernelBinary(RecordedKernel recorded, Origin origin);

  std::optional<Function> function_at(std::uint64_t address) override;
  std::vector<std::string_view> inlined_calls_at(std::uint64_t address) override;
  SourceLine call_site(std::uint64_t address, std::size_t call) override;
  SourceLine line_at(std::uint64_t address) override;
  std::vector<SourceFrame> frames_at(std::uint64_t address) override;
  Code code_of(const Function& function) override;
  std::string why_no_code() const override;
  std::string problem() const override;
  Search search() const override;

  // The running kernel's symbols, if it is the recorded build.
  const Kallsyms* running_symbols() const;
  const Kallsyms* given_symbols() const;  // Those of --kallsyms, or of a copy of the kernel.

  // Whether a kcore lies beside those. The address is one of theirs.
  bool has_copied_code() const;
  std::uint64_t copied_module_start(const std::string& name) const;  // 0 if it is not in there.
  Code copied_code(std::uint64_t address, std::uint64_t length) const;

 private:
  struct Source {
    std::unique_ptr<Kallsyms> symbols;
    bool is_running = false;
    std::uint64_t bias = 0;
    std::string problem;
    std::string path;
  };

  Source choose_source() const;
  Source read_given_source() const;
  Source find_cached_copy() const;
  Source make_source(const std::string& path, bool is_running) const;
  std::string saved_symbols_path() const;
  const Source& naming_source() const;  // Without symbols if the image gives the names.

  RecordedKernel recorded_;
  Origin origin_;
  Lazy<Source> source_;
  Source given_;
  Lazy<std::unique_ptr<ElfBinary>> image_;
};

}  // namespace perfhost::symbols

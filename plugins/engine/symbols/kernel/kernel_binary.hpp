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

  Source find_source() const;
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

// A kernel module, named from the list that the user gave, or else from the running kernel if the
// same build of it is loaded there.
class ModuleBinary : public Binary {
 public:
  ModuleBinary(std::string name, std::string build_id, const KernelBinary& kernel,
               const Origin& origin);

  std::optional<Function> function_at(std::uint64_t offset) override;
  Code code_of(const Function& function) override;
  std::string why_no_code() const override;

 private:
  struct Loaded {
    const SymbolTable* table = nullptr;
    std::uint64_t start = 0;
  };

  Loaded find_running(const std::string& build_id) const;

  std::string name_;
  const KernelBinary& kernel_;
  const Origin& origin_;
  Lazy<Loaded> running_;
};

// Code that the kernel made and announced, such as a BPF program: one function.
class GeneratedBinary : public Binary {
 public:
  GeneratedBinary(std::string_view name, std::uint32_t length) {
    table_.add({0, table_.keep(name), length});
    table_.seal();
  }

  std::optional<Function> function_at(std::uint64_t offset) override {
    return find_function(table_, offset, 0);
  }

 private:
  SymbolTable table_;
};

}  // namespace perfhost::symbols

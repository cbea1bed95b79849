#pragma once

#include <memory>

#include "symbols/binary.hpp"
#include "symbols/kallsyms.hpp"
#include "symbols/lazy.hpp"
#include "symbols/origin.hpp"

namespace perfhost::symbols {

// How the kernel lay in memory when it was recorded.
struct RecordedKernel {
  std::string landmark;  // "_text" or "_stext".
  std::uint64_t landmark_address = 0;
  std::uint64_t end = 0;
};

// The kernel, named from the running one if that is the same build, wherever it now lies.
class KernelBinary : public Binary {
 public:
  KernelBinary(RecordedKernel recorded, const Origin& origin);

  std::optional<Function> function_at(std::uint64_t address) override;
  std::string problem() const override { return source_.get().problem; }

  // The running kernel's symbols, if it is the recorded build.
  const Kallsyms* running_symbols() const;

 private:
  struct Source {
    std::unique_ptr<Kallsyms> symbols;
    bool is_running = false;
    std::uint64_t bias = 0;
    std::string problem;
  };

  Source find_source() const;
  Source make_source(const kernel::FileDescriptor& file, bool is_running) const;

  RecordedKernel recorded_;
  const Origin& origin_;
  Lazy<Source> source_;
};

// A kernel module, named from the running kernel if the same build of it is loaded there.
class ModuleBinary : public Binary {
 public:
  ModuleBinary(std::string name, std::string build_id, const KernelBinary& kernel,
               const Origin& origin);

  std::optional<Function> function_at(std::uint64_t offset) override;

 private:
  struct Loaded {
    const SymbolTable* table = nullptr;
    std::uint64_t start = 0;
  };

  Lazy<Loaded> loaded_;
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

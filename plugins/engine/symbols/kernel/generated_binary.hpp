#pragma once

#include "engine/symbols/kernel/bpf_code.hpp"
#include "engine/symbols/kernel/kernel_binary.hpp"

namespace perfhost::symbols {

// Code that the kernel made and announced, such as a BPF program: one function. Its instructions
// come from the recording, or else from the running kernel if the same program is loaded there.
class GeneratedBinary : public Binary {
 public:
  // `programs` and `kernel` may be null.
  GeneratedBinary(const kernel::KernelSymbolRecord& record,
                  std::shared_ptr<const BpfPrograms> programs, KernelBinary* kernel,
                  const Origin& origin);

  std::optional<Function> function_at(std::uint64_t offset) override {
    return find_function(table_, offset, 0);
  }
  SourceLine line_at(std::uint64_t offset) override;
  std::vector<SourceFrame> frames_at(std::uint64_t offset) override;
  Code code_of(const Function& function) override;

 private:
  Code read_loaded_code(const Function& function) const;
  Code make_code(std::string bytes, std::uint64_t address) const;

  SymbolTable table_;
  std::uint64_t start_;
  std::shared_ptr<const BpfPrograms> programs_;
  const BpfPrograms::Compiled* compiled_;
  KernelBinary* kernel_;
  const Origin& origin_;
};

}  // namespace perfhost::symbols

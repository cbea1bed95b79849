#pragma once

#include "engine/symbols/kernel/kernel_binary.hpp"
#include "engine/symbols/kernel/module_file.hpp"
#include "engine/symbols/kernel/module_lines.hpp"
#include "engine/symbols/kernel/module_locator.hpp"

namespace perfhost::symbols {

// A kernel module. Its names come from the list that the user gave, or else from the running kernel
// if the same build of it is loaded there, or else from its file. Its code is that of the running
// kernel, which has been patched as it was when it ran, or else of the file.
class ModuleBinary : public Binary {
 public:
  ModuleBinary(RecordedModule recorded, const KernelBinary& kernel, const Origin& origin);

  std::optional<Function> function_at(std::uint64_t offset) override;
  SourceLine line_at(std::uint64_t offset) override;
  std::vector<SourceFrame> frames_at(std::uint64_t offset) override;
  Code code_of(const Function& function) override;
  std::string why_no_code() const override;

 private:
  struct Loaded {
    const SymbolTable* table = nullptr;
    std::uint64_t start = 0;
  };

  Loaded find_running() const;
  LocatedFiles locate_files() const;
  std::string why_not_in_memory() const;

  RecordedModule recorded_;
  const KernelBinary& kernel_;
  const Origin& origin_;
  Lazy<Loaded> running_;
  Lazy<LocatedFiles> files_;
  Lazy<std::unique_ptr<ModuleFile>> file_;  // Null if none was found.
  Lazy<std::unique_ptr<ModuleLines>> lines_;
};

}  // namespace perfhost::symbols

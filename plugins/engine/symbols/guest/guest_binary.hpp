#pragma once

#include "engine/symbols/elf/elf_binary.hpp"
#include "engine/symbols/kernel/kallsyms.hpp"

namespace perfhost::symbols {

// A guest's kallsyms, read when its kernel or a module first needs it.
class GuestSymbols {
 public:
  explicit GuestSymbols(std::string path)
      : path_(std::move(path)),
        list_([this] { return std::make_unique<Kallsyms>(kernel::open_regular_file(path_)); }) {}

  const std::string& path() const { return path_; }
  const Kallsyms& list() const { return *list_.get(); }

 private:
  std::string path_;
  Lazy<std::unique_ptr<Kallsyms>> list_;
};

// A guest's kernel by its kallsyms alone, which may be of another boot than the recorded one.
class GuestKernelBinary : public Binary {
 public:
  GuestKernelBinary(std::shared_ptr<const GuestSymbols> symbols, ReferenceSymbol recorded)
      : symbols_(std::move(symbols)), recorded_(std::move(recorded)) {}

  std::optional<Function> function_at(std::uint64_t address) override;
  std::string why_no_code() const override { return "give the guest's kernel with --guestvmlinux"; }
  std::string problem() const override;
  Search search() const override;

 private:
  std::shared_ptr<const GuestSymbols> symbols_;
  ReferenceSymbol recorded_;
};

class GuestModuleBinary : public Binary {
 public:
  GuestModuleBinary(std::shared_ptr<const GuestSymbols> symbols, kernel::Module module)
      : symbols_(std::move(symbols)), module_(std::move(module)) {}

  std::optional<Function> function_at(std::uint64_t offset) override;

 private:
  std::shared_ptr<const GuestSymbols> symbols_;
  kernel::Module module_;
};

}  // namespace perfhost::symbols

#pragma once

#include <memory>
#include <mutex>

#include "symbols/binary.hpp"
#include "symbols/lazy.hpp"
#include "symbols/locator.hpp"

namespace perfhost::symbols {

class DebugInfo;

// A program, a shared library or the vdso.
class ElfBinary : public Binary {
 public:
  ElfBinary(RecordedFile recorded, const Origin& origin);
  ~ElfBinary() override;

  const LocatedFiles& files() const { return files_.get(); }

  std::optional<Function> function_at(std::uint64_t offset) override;
  std::vector<std::string_view> inlined_calls_at(std::uint64_t offset) override;
  SourceLine call_site(std::uint64_t offset, std::size_t call) override;
  SourceLine line_at(std::uint64_t offset) override;
  std::string problem() const override { return files().problem; }

 private:
  struct Symbols {
    std::optional<ElfFile> runtime;
    std::optional<ElfFile> debug;
    SymbolTable table;
  };

  Symbols load_symbols() const;
  std::unique_ptr<DebugInfo> load_debug_info() const;
  template <typename Query>
  auto ask_debug_info(std::uint64_t offset, Query query);

  Lazy<LocatedFiles> files_;
  Lazy<LoadSegments> segments_;
  Lazy<Symbols> symbols_;
  Lazy<std::unique_ptr<DebugInfo>> debug_info_;
  std::mutex debug_info_mutex_;
};

}  // namespace perfhost::symbols

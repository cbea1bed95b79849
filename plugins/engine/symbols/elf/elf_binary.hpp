#pragma once

#include <memory>
#include <mutex>

#include "engine/base/lazy.hpp"
#include "engine/symbols/binary.hpp"
#include "engine/symbols/elf/locator.hpp"

namespace perfhost::symbols {

class SharedDebugInfo;
enum class Linker : std::uint8_t;

// A symbol, and the address that it had when the recording was made.
struct ReferenceSymbol {
  std::string name;
  std::uint64_t address = 0;
};

// A program, a shared library, the vdso or the kernel's image.
class ElfBinary : public Binary {
 public:
  ElfBinary(RecordedFile recorded, const Origin& origin);
  // For a file whose locations are addresses, all moved as far as the reference was.
  ElfBinary(const LocatedFiles& files, const ReferenceSymbol& reference);
  ~ElfBinary() override;

  const LocatedFiles& files() const { return files_.get(); }

  std::optional<Function> function_at(std::uint64_t offset) override;
  std::vector<std::string_view> inlined_calls_at(std::uint64_t offset) override;
  SourceLine call_site(std::uint64_t offset, std::size_t call) override;
  std::uint32_t line_of_callee(std::uint64_t offset, std::size_t call) override;
  SourceLine line_at(std::uint64_t offset) override;
  std::vector<SourceFrame> frames_at(std::uint64_t offset) override;
  const SourceStamp* source_stamp(std::uint64_t offset, std::string_view path) override;
  Code code_of(const Function& function) override;
  std::string why_no_code() const override { return files().why_not_found(); }
  std::string problem() const override { return files().problem; }
  Search search() const override;

 private:
  struct Symbols {
    std::optional<ElfFile> runtime;
    std::optional<ElfFile> debug;
    SymbolTable table;
    Linker linker{};
  };

  ElfBinary(std::function<LocatedFiles()> locate_files, std::function<LoadSegments()> lay_out,
            const Origin* origin = nullptr);

  Symbols load_symbols() const;
  std::vector<ContentMark> load_marks() const;
  std::unique_ptr<SharedDebugInfo> load_debug_info(const Origin* origin) const;
  std::optional<Function> find(std::uint64_t address, std::uint64_t bias);
  template <typename Query>
  auto ask_debug_info(std::uint64_t offset, Query query);

  Lazy<LocatedFiles> files_;
  Lazy<LoadSegments> segments_;
  Lazy<Symbols> symbols_;
  Lazy<std::unique_ptr<SharedDebugInfo>> debug_info_;

  Lazy<std::vector<ContentMark>> marks_;
  std::mutex code_mutex_;
};

}  // namespace perfhost::symbols

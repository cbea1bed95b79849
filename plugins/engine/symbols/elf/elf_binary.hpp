#pragma once

#include <memory>
#include <mutex>

#include "engine/base/lazy.hpp"
#include "engine/symbols/binary.hpp"
#include "engine/symbols/elf/function_ranges.hpp"
#include "engine/symbols/elf/locator.hpp"

namespace perfhost::symbols {

class Addr2line;
class GoBinary;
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
  std::optional<Function> nameless_function_at(std::uint64_t offset) override;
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
  // The file that ran. Its regions are empty if it was not found.
  struct Runtime {
    std::optional<ElfFile> file;
    LoadedImage image;
    Region eh_frame;
    std::vector<Region> plt;
    bool has_sections = false;
  };

  struct Symbols {
    std::optional<ElfFile> debug;
    SymbolTable table;
    Linker linker{};
    bool has_only_exports = false;
  };

  ElfBinary(std::function<LocatedFiles()> locate_files, std::function<LoadSegments()> lay_out,
            const Origin* origin = nullptr);

  Runtime load_runtime() const;
  Symbols load_symbols() const;
  SymbolTable load_stubs() const;
  std::unique_ptr<GoBinary> load_go(const Origin* origin) const;
  std::vector<ContentMark> load_marks() const;
  std::unique_ptr<SharedDebugInfo> load_debug_info(const Origin* origin) const;
  std::unique_ptr<Addr2line> start_addr2line(const Origin* origin) const;

  // These take and give the addresses of link time.
  std::optional<Function> find(std::uint64_t address);
  std::optional<Function> find_named(std::uint64_t address);
  std::optional<Function> find_symbol(std::uint64_t address);
  std::optional<Function> find_stub(std::uint64_t address);
  bool may_be_trampoline(std::uint64_t address, const std::optional<Function>& holder) const;

  template <typename Query>
  auto ask_source(std::uint64_t offset, Query query);

  Lazy<LocatedFiles> files_;
  Lazy<LoadSegments> segments_;
  Lazy<Runtime> runtime_;
  Lazy<Symbols> symbols_;
  Lazy<SymbolTable> stubs_;
  Lazy<FunctionRanges> ranges_;
  Lazy<std::unique_ptr<GoBinary>> go_;
  Lazy<std::unique_ptr<SharedDebugInfo>> debug_info_;
  Lazy<std::unique_ptr<Addr2line>> addr2line_;  // Null unless the user named one.
  Lazy<std::vector<ContentMark>> marks_;
  mutable std::mutex libelf_mutex_;  // For the files, once the symbols are loaded.
};

}  // namespace perfhost::symbols

// Debug information that is compressed, packed or shared says what the plain form does.
#include <fmt/format.h>
#include <link.h>
#include <zstd.h>

#include <cstring>

#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

// Each page fault is in calls that are inlined two deep. `rare` gives them lists of ranges, and two
// units give a package more than one row.
constexpr auto inlined_code = R"(
extern volatile char* next_page;
__attribute__((cold, noinline)) void rare(void);
static inline __attribute__((always_inline)) void store(int value) {
  *next_page = 1;
  if (__builtin_expect(value == 77777, 0)) rare();
  next_page += 1 << 16;
}
static inline __attribute__((always_inline)) void fill(int pages) {
  for (int page = 0; page < pages; ++page) store(page);
})";

constexpr auto first_unit = R"(
#include <sys/mman.h>
#include "fill.h"
volatile char* next_page;
volatile int pages = 30;
int before(int);
void other(int);
void rare(void) { ++pages; }
__attribute__((noinline)) void own(int count) { fill(count); }
int main(void) {
  next_page = mmap(0, 100 << 16, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise((void*)next_page, 100 << 16, MADV_NOHUGEPAGE);
  before(0);  /* Its page of code takes a fault too. */
  own(pages);
  other(pages + 10);
  return 0;
})";

constexpr auto second_unit = R"(
#include "fill.h"
int before(int number) { return number * 3; }
void other(int count) { fill(count); }
)";

constexpr auto rust_program = R"(
#[inline(always)]
fn store(pages: &mut [u8], page: usize) { unsafe { std::ptr::write_volatile(&mut pages[page << 21], 1) } }
#[inline(always)]
fn fill(pages: &mut [u8], count: usize) { for page in 1..=count { store(pages, page) } }
#[inline(never)]
fn own(pages: &mut [u8], count: usize) { fill(pages, count) }
fn main() { own(&mut vec![0u8; 71 << 21], std::hint::black_box(70)) }
)";

// Compresses the symbols, their names and the names of the sections, which objcopy will not.
std::string with_compressed_tables(std::string file) {
  ElfW(Ehdr) header;
  std::memcpy(&header, file.data(), sizeof(header));
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    ElfW(Shdr) section;
    const std::size_t place = header.e_shoff + index * sizeof(section);
    std::memcpy(&section, &file[place], sizeof(section));
    if (section.sh_flags != 0 || (section.sh_type != SHT_SYMTAB && section.sh_type != SHT_STRTAB))
      continue;
    std::string frame(ZSTD_compressBound(section.sh_size), '\0');
    frame.resize(
        ZSTD_compress(frame.data(), frame.size(), &file[section.sh_offset], section.sh_size, 1));
    const ElfW(Chdr) packing{.ch_type = 2, .ch_size = section.sh_size, .ch_addralign = 1};
    section.sh_flags = SHF_COMPRESSED;
    section.sh_offset = file.size();
    section.sh_size = sizeof(packing) + frame.size();
    std::memcpy(&file[place], &section, sizeof(section));
    file.append(reinterpret_cast<const char*>(&packing), sizeof(packing)).append(frame);
  }
  return file;
}

class DebugForms : public LiveSandbox {
 protected:
  DebugForms() {
    write("fill.h", inlined_code);
    write("one.c", first_unit);
    write("two.c", second_unit);
  }

  void build(const std::string& compiler) const {
    output_of(
        fmt::format("rm -f *.dw?; {0} -O2 -g -c one.c two.c; {0} one.o two.o -o app", compiler));
  }
  void record() const {
    output_of("perfhost record -q -N -m 32M -e page-faults:u -c 1 --call-graph auto ./app");
  }

  // The stacks of the faults in `store`, with the line of each frame.
  Counts stacks(const std::string& environment = "") const {
    Counts counts;
    for (const auto& stack :
         lines_of(environment +
                  "perfhost script -F ip,sym,srcline | sed -E 's/^\\s+[0-9a-f]+ //; "
                  "s/::h[0-9a-f]{16}//' |"
                  " awk -v RS= '/store/ { $1 = $1; sub(/ main .*/, \" main\"); print }'")) {
      ++counts[stack];
    }
    return counts;
  }
  Counts recorded_stacks() const {
    record();
    return stacks();
  }
  static Counts checked(Counts plain) {
    long total = 0;
    for (const auto& [stack, count] : plain) {
      EXPECT_THAT(stack,
                  ::testing::ContainsRegex("store.*inlined.*fill.*inlined.*(own|other).* main$"));
      total += count;
    }
    EXPECT_EQ(total, 70);
    return plain;
  }
  Counts plain_stacks(const std::string& compiler) const {
    build(compiler);
    return checked(recorded_stacks());
  }

  bool has(const std::string& tool) const {
    return part_needs(run("command -v " + tool).status == 0, "needs " + tool);
  }
  // Debian's have their version in their names.
  std::string llvm(const std::string& tool) const {
    return lines_of(fmt::format("command -v llvm-{0}-19 llvm-{0} || echo llvm-{0}", tool)).front();
  }
  void compress(const std::string& files, const std::string& method = "zstd") const {
    output_of(fmt::format("for file in {}; do {} --compress-debug-sections={} $file; done", files,
                          llvm("objcopy"), method));
  }
};

TEST_F(DebugForms, MayBeCompressedInAnyWay) {
  const auto plain = plain_stacks("gcc");
  output_of("cp app plain");
  for (const std::string method : {"zlib", "zlib-gnu", "zstd"}) {
    output_of("objcopy --compress-debug-sections=" + method + " plain app");
    EXPECT_EQ(stacks(), plain) << method;
  }
  output_of(
      "objcopy --only-keep-debug app app.debug; strip app; objcopy --add-gnu-debuglink=app.debug "
      "app");
  EXPECT_EQ(stacks(), plain);
}

TEST_F(DebugForms, MayHaveCompressedRules) {
  const auto plain = plain_stacks("gcc");
  build("gcc -fno-asynchronous-unwind-tables -fomit-frame-pointer");
  output_of(
      "objcopy --compress-debug-sections=zstd app; readelf -SW app | grep 'debug_frame.* C '");
  EXPECT_EQ(recorded_stacks(), plain);
}

TEST_F(DebugForms, MayHaveCompressedTables) {
  const auto plain = plain_stacks("gcc");
  write("app", with_compressed_tables(read("app")));
  EXPECT_EQ(stacks(), plain);
}

// GNU's dwp does not know DWARF 5, and LLVM's never ends on GCC's.
TEST_F(DebugForms, MayBeSplitWithTypeUnitsAndCompressed) {
  if (!has(llvm("objcopy"))) return;
  const auto plain = plain_stacks("gcc -gdwarf-5");
  build(
      "gcc -gdwarf-5 -gsplit-dwarf -fdebug-types-section -include stdio.h "
      "-fno-eliminate-unused-debug-types");
  compress("one.dwo two.dwo");
  EXPECT_EQ(recorded_stacks(), plain);
}

TEST_F(DebugForms, MayBePacked) {
  const std::vector<std::pair<std::string, std::string>> toolchains = {
      {"gcc -gdwarf-4", "dwp"},
      {"gcc -gdwarf-4 -fno-reorder-functions -fno-reorder-blocks-and-partition", "dwp"},
      {"clang -gdwarf-4", llvm("dwp")},
      {"clang -gdwarf-5", llvm("dwp")},
      {"clang -gdwarf-5 -ffunction-sections -fsplit-dwarf-inlining", llvm("dwp")}};
  for (const auto& [compiler, packer] : toolchains) {
    if (!has(compiler.substr(0, compiler.find(' '))) || !has(packer) || !has(llvm("objcopy")))
      continue;
    SCOPED_TRACE(compiler);
    const auto plain = plain_stacks(compiler);
    build(compiler + " -gsplit-dwarf");
    EXPECT_EQ(recorded_stacks(), plain);
    output_of(packer + " -o packed one.dwo two.dwo");
    compress("one.dwo two.dwo");
    EXPECT_EQ(stacks(), plain);
    output_of("rm *.dwo; mv packed app.dwp");
    EXPECT_EQ(stacks(), plain);
    compress("app app.dwp");
    EXPECT_EQ(stacks(), plain);
  }
}

TEST_F(DebugForms, AreNotTakenFromThePackageOfAnotherBuild) {
  if (!has("dwp")) return;
  build("gcc -gdwarf-4 -gsplit-dwarf -Dfill=stale");
  output_of("dwp -o packed one.dwo two.dwo");
  build("gcc -gdwarf-4 -gsplit-dwarf");
  output_of("rm *.dwo; mv packed app.dwp; mkfifo one.dwo");
  EXPECT_EQ(recorded_stacks(), Counts());
  EXPECT_EQ(samples_by("sym", "--no-children")["[.] other"], 40);
}

TEST_F(DebugForms, MayBeAsRustPacksThem) {
  if (!has("rustc")) return;
  write("app.rs", rust_program);
  const auto stacks_with = [&](const std::string& flags) {
    // rustup keeps its compilers in the user's real home.
    output_of("rm -f *.dw?; HOME=$(getent passwd $UID | cut -d: -f6) rustc -O -g app.rs " + flags);
    return recorded_stacks();
  };
  const auto plain = checked(stacks_with(""));
  EXPECT_EQ(stacks_with("-C split-debuginfo=unpacked"), plain);
  EXPECT_EQ(stacks_with("-C split-debuginfo=packed"), plain);
}

TEST_F(DebugForms, MayBeInASupplementaryFile) {
  if (!has("dwz") || !has(llvm("objcopy"))) return;
  const auto plain = plain_stacks("gcc");
  output_of("cp app twin; dwz -5 -m shared.debug -r app twin");
  EXPECT_EQ(stacks(), plain);
  compress("app shared.debug");
  EXPECT_EQ(stacks(), plain);
  output_of(
      "gcc -O2 -g -Dfill=stale one.c two.c -o stale; cp stale twin; dwz -5 -m shared.debug stale "
      "twin");
  EXPECT_EQ(stacks(), Counts());
  EXPECT_THAT(output_of("perfhost script -F ip,sym"), Not(HasSubstr("stale")));
}

// A file is read by several threads from 32 MiB of entries.
TEST_F(DebugForms, AreTheSameForEachReaderOfALargeFile) {
  if (!has("dwp") || !has(llvm("objcopy"))) return;
  // A unit of DWARF 4 whose only entry is followed by zeros, and code that parts the two others.
  write("filler.s", R"(
    .section .debug_abbrev
    table: .byte 1, 0x11, 0, 0, 0, 0
    .section .debug_info
    .long 8 + (50 << 20); .short 4; .long table; .byte 8, 1; .zero 50 << 20
    .text; .zero 1 << 18; .balign 4096
    .section .note.GNU-stack)");
  const auto plain = plain_stacks("gcc -gdwarf-4");
  build("gcc -gdwarf-4 -gsplit-dwarf");
  output_of("gcc one.o filler.s two.o -o app; dwp -o app.dwp one.dwo two.dwo; rm *.dwo");
  compress("app app.dwp", "zlib");
  record();
  EXPECT_EQ(stacks("PERFHOST_THREADS=4 "), plain);
}

}  // namespace
}  // namespace perfhost::test

// Costs by instruction and by line, and the options that say where code is.
#include <elf.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::IsSupersetOf;
using namespace std::string_literals;

// An ELF file for any machine, with its code at offset 0x200 and at the address `base` + 0x200.
struct TinyElf {
  struct Symbol {
    std::string name;
    std::uint64_t offset;
    std::uint64_t size = 0;  // 0 for a label.
  };

  std::uint16_t machine = EM_X86_64;
  bool is_64_bit = true;
  bool big_endian = false;
  std::uint64_t base = 0x10000;
  std::string build_id = "this";
  std::string code;
  std::vector<Symbol> symbols;

  std::string number(std::uint64_t value, std::size_t width) const {
    std::string bytes;
    for (; bytes.size() < width; value >>= 8) bytes += static_cast<char>(value);
    if (big_endian) std::ranges::reverse(bytes);
    return bytes;
  }
  std::string word(std::uint64_t value) const { return number(value, is_64_bit ? 8 : 4); }
  void add(std::size_t width, std::initializer_list<std::uint32_t> units) {
    for (const auto unit : units) code += number(unit, width);
  }

  std::string file() const {
    auto names = "\0.text\0"s;
    std::string table(is_64_bit ? 24 : 16, '\0');
    for (const auto& [name, offset, size] : symbols) {
      const auto place = word(base + 0x200 + offset) + word(size);
      const auto kind = number(size != 0 ? 0x12 : 0x10, 1) + '\0' + number(1, 2);
      table += number(names.size(), 4) + (is_64_bit ? kind + place : place + kind);
      names += name + '\0';
    }
    std::string body;
    std::string sections(is_64_bit ? 64 : 40, '\0');
    const auto section = [&](std::uint32_t type, std::uint64_t flags, const std::string& bytes) {
      const std::uint64_t offset = 0x200 + body.size();
      sections += number(type == SHT_PROGBITS, 4) + number(type, 4) + word(flags) +
                  word(base + offset) + word(offset) + word(bytes.size()) + number(3, 4) +
                  number(0, 4) + word(4) + word(0);
      body += bytes + std::string(8 - bytes.size() % 8, '\0');
    };
    section(SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, code);
    section(SHT_SYMTAB, 0, table);
    section(SHT_STRTAB, 0, names);
    section(SHT_NOTE, 0,
            number(4, 4) + number(4, 4) + number(NT_GNU_BUILD_ID, 4) + "GNU\0"s + build_id);
    const std::uint64_t end = 0x200 + body.size();
    auto head = ELFMAG + number(is_64_bit ? 2 : 1, 1) + number(big_endian ? 2 : 1, 1) + '\1' +
                std::string(9, '\0') + number(ET_EXEC, 2) + number(machine, 2) + number(1, 4) +
                word(0) + word(64) + word(end) + number(0, 4) + number(64, 2) +
                number(is_64_bit ? 56 : 32, 2) + number(1, 2) + number(is_64_bit ? 64 : 40, 2) +
                number(5, 2) + number(3, 2);
    head.resize(64);
    head += number(PT_LOAD, 4) + number(5, is_64_bit ? 4 : 0) + word(0) + word(base) + word(base) +
            word(end) + word(end);
    head.resize(0x200);
    return head + body + sections;
  }
};

class Annotate : public Sandbox {
 protected:
  static constexpr std::uint64_t start = 0x400200;

  Annotate() {
    elf.code = "\x31\xc0\xff\xc0\x75\xfc\xe8\x01\0\0\0\xc3\xff\xe0"s;
    elf.symbols = {{"spin", 0, 12}, {"_Z4leafv", 12, 2}};
  }

  void hit(std::uint64_t offset, std::uint64_t period = 1, std::size_t event = 0) {
    if (recording.data_size() == 0) recording.map(1, 1, 0x400000, 0x10000, folder / "app");
    recording.sample({.time = 2, .ip = start + offset, .period = period, .event = event});
  }

  Lines listing(const std::string& options = "") const {
    write("app", elf.file());
    write("perf.data", recording.file());
    return lines_of("perfhost annotate " + options);
  }

  void expect_instructions(const Lines& expected) {
    hit(0);
    const auto instructions = listing("--stdio2 --no-source");
    ASSERT_GT(instructions.size(), 5);
    EXPECT_EQ(Lines(instructions.begin() + 5, instructions.end()), expected);
  }

  void hit_usual_places() {
    hit(2, 10);
    hit(2, 20);
    hit(4, 10);
    hit(12, 60);
  }

  TinyElf elf;
  SyntheticRecording recording;
};

TEST_F(Annotate, SharesAreOfTheFunctionsPeriodAndTargetsAreNamed) {
  hit_usual_places();
  EXPECT_THAT(
      listing("spin"),
      IsSupersetOf({"0.00 : 10200: xor %eax,%eax", "75.00 : 10202: inc %eax",
                    "25.00 : 10204: jne 10202 <spin+0x2>", "0.00 : 10206: call 1020c <leaf>"}));
  const auto all = listing();
  EXPECT_LT(std::ranges::find(all, "100.00 : 1020c: jmp *%rax"),
            std::ranges::find(all, "0.00 : 1020b: ret"));
  EXPECT_THAT(listing("--percent-limit 50"), Not(Contains(HasSubstr("spin"))));
  EXPECT_THAT(listing("-s _Z4leafv --no-demangle"), Contains(": 000000000001020c <_Z4leafv>:"));
}

TEST_F(Annotate, TheColumnCanMeasureOtherThings) {
  hit_usual_places();
  for (const auto& [options, cell] : {std::pair("-n", "2"),
                                      {"--show-total-period", "30"},
                                      {"--percent-type local-hits", "66.67"},
                                      {"--percent-type global-hits", "50.00"},
                                      {"--percent-type global-period", "30.00"}}) {
    EXPECT_THAT(listing(options), Contains(cell + " : 10202: inc %eax"s));
  }
  EXPECT_THAT(listing("-M intel --asm-raw"), Contains("75.00 : 10202: ff c0 inc eax"));
  EXPECT_THAT(listing("--stdio-color always"), Contains(HasSubstr("\033[31m 75.00")));
  expect_failure("perfhost annotate -M motorola", "att or intel");
  expect_failure("perfhost annotate nothing", "no samples in a function named 'nothing'");
}

TEST_F(Annotate, AGroupHasAColumnForEachEvent) {
  recording.event_names = {"cycles", "faults"};
  hit(2);
  hit(2, 1, 1);
  hit(4, 3, 1);
  EXPECT_THAT(listing(), IsSupersetOf({"100.00 : 10202: inc %eax", "25.00 : 10202: inc %eax"}));
  EXPECT_THAT(listing("--group"), Contains("100.00 25.00 : 10202: inc %eax"));
  const auto table =
      nlohmann::json::parse(output_of("perfhost annotate --group --format json"))["tables"][0];
  EXPECT_EQ(table["symbol"], "spin");
  EXPECT_EQ(table["rows"][2]["percent:faults"], 75);
  EXPECT_EQ(table["rows"][3]["target"], "leaf");
}

TEST_F(Annotate, EventsWithoutSamplesMayLoseTheirColumns) {
  recording.event_names = {"cycles", "faults"};
  recording.feature(17, elf.number(1, 4) + elf.number(8, 4) + "both\0\0\0\0"s + elf.number(0, 4) +
                            elf.number(2, 4));
  hit(12);
  EXPECT_THAT(listing(), Contains("100.00 0.00 : 1020c: jmp *%rax"));
  EXPECT_THAT(listing("--skip-empty"), Contains("100.00 : 1020c: jmp *%rax"));
}

TEST_F(Annotate, SettingsAreDefaults) {
  hit_usual_places();
  write(".perfconfig",
        "[annotate]\nshow_total_period = true\ndisassembler_style = intel\n"
        "offset_level = 2\nshow_nr_jumps = true\n");
  EXPECT_THAT(listing("--stdio2"), IsSupersetOf({"30 1 2: inc eax", "6: → call leaf"}));
  EXPECT_THAT(listing("-n -M att"), Contains("2 : 10202: inc %eax"));
  write(".perfconfig", "[annotate]\nuse_offset = false\nshow_nr_samples = true\n");
  EXPECT_THAT(listing("--stdio2"), Contains("1 10204: ↑ jne 10202"));
}

TEST_F(Annotate, BranchRecordsGiveCyclesAndInstructionsPerCycle) {
  recording.map(1, 1, 0x400000, 0x10000, folder / "app");
  std::string body;
  // The loop's two instructions take 3 cycles and then 5. The oldest branch has no count.
  for (const auto value : std::initializer_list<std::uint64_t>{
           100, start + 2, 0x100000001, 2, 0, 1, 3, start + 4, start + 2, 5 << 4, start + 4,
           start + 2, 3 << 4, start + 4, start + 2, 0}) {
    body += elf.number(value, 8);
  }
  recording.record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, body);
  auto file = recording.file();
  constexpr std::size_t attributes = 112;
  file[attributes + offsetof(perf_event_attr, sample_type) + 1] |= PERF_SAMPLE_BRANCH_STACK >> 8;
  file[attributes + offsetof(perf_event_attr, branch_sample_type)] = PERF_SAMPLE_BRANCH_ANY;
  write("app", elf.file());
  write("perf.data", file);
  EXPECT_THAT(lines_of("perfhost annotate --stdio2"),
              IsSupersetOf({"Percent IPC Cycle (Average IPC: 0.50, IPC Coverage: 40.0%)",
                            "100.00 0.50 2: inc %eax", "0.50 4 ↑ jne 2"}));
  EXPECT_THAT(output_of("perfhost annotate"), HasSubstr("# IPC 0.50  # 4 cycles"));
  EXPECT_THAT(lines_of("perfhost report -s symbol"), ElementsAre("100.00% [.] spin 0.50 [ 40.0%]"));
  EXPECT_THAT(
      lines_of("perfhost report -s sym --format csv"),
      ElementsAre("event,overhead,symbol,ipc,ipc_coverage", "cpu-clock,100.0000,spin,0.5,40"));
  EXPECT_THAT(lines_of("perfhost report -F overhead,sym"), ElementsAre("100.00% [.] spin"));
}

TEST_F(Annotate, ReadsX86Of32Bits) {
  elf = {.machine = EM_386,
         .is_64_bit = false,
         .code = "\x55\x40\x0f\xb6\x03\xc3\x0f",
         .symbols = {{"f", 0, 7}}};
  expect_instructions({"100.00 push %ebp", "inc %eax", "movzbl (%ebx),%eax", "← ret", "(bad)"});
}

TEST_F(Annotate, SpellsX86AsTheGnuToolsDo) {
  elf.code = "\x0f\x1f\x40\x08\x48\xf7\x37\x83\xe0\xf0\x48\x98\x0f\x97\xc0\xf0\xff\x07\xff\x17";
  elf.symbols = {{"f", 0, elf.code.size()}};
  expect_instructions({"100.00 nopl 0x8(%rax)", "divq (%rdi)", "and $0xfffffff0,%eax", "cltq",
                       "seta %al", "lock incl (%rdi)", "→ call *(%rdi)"});
}

TEST_F(Annotate, ReadsArm64) {
  elf = {.machine = EM_AARCH64, .symbols = {{"f", 0, 20}, {"$d", 16}, {"g", 20, 4}}};
  elf.add(4, {0x91000400, 0xb5ffffe0, 0x94000003, 0xd65f03c0, 0xd65f03c0, 0xd65f03c0});
  expect_instructions(
      {"100.00 0: add x0, x0, #1", "↑ cbnz x0, 0", "→ bl g", "← ret", ".word 0xd65f03c0"});
}

TEST_F(Annotate, ReadsArmAndThumb) {
  elf = {.machine = EM_ARM, .is_64_bit = false, .symbols = {{"f", 0, 14}, {"$t", 8}, {"g", 16, 4}}};
  elf.add(4, {0xe2800001, 0xeb000001});
  elf.add(2, {0x3801, 0xd1fd, 0x4770, 0, 0, 0});
  expect_instructions({"100.00 add r0, r0, #1", "→ bl g", "8: subs r0, #1", "↑ bne 8", "← bx lr"});
}

TEST_F(Annotate, ReadsPowerInBothByteOrders) {
  for (const bool big_endian : {false, true}) {
    elf = {.machine = EM_PPC64, .big_endian = big_endian, .symbols = {{"f", 0, 16}, {"g", 16, 4}}};
    elf.add(4, {0x38630001, 0x4200fffc, 0x48000009, 0x4e800020, 0x4e800020});
    expect_instructions({"100.00 0: addi r3, r3, 1", "↑ bdnz 0", "→ bl g", "← blr"});
  }
}

TEST_F(Annotate, SaysWhatIsMissingAndFindsItUnderAnotherRoot) {
  hit(2);
  listing();
  output_of("mkdir -p root$PWD && mv app root$PWD");
  const auto path = (folder / "app").string();
  expect_failure("perfhost annotate spin",
                 "cannot annotate " + path + ": it was not found; looked for " + path);
  expect_failure("perfhost annotate --symfs other", "looked for other" + path);
  EXPECT_THAT(run("perfhost annotate -q").err, Not(HasSubstr("looked")));
  EXPECT_THAT(run("perfhost annotate --skip-missing").err, Not(HasSubstr("looked")));
  EXPECT_THAT(output_of("perfhost annotate --symfs root"), HasSubstr("<spin+0x2>"));
  EXPECT_EQ(samples_by("sym", "--symfs root"), (Counts{{"[.] spin", 1}}));
  elf.machine = EM_MIPS;
  write("other" + path, elf.file());
  expect_failure("perfhost annotate --symfs other", "no disassembler");
}

// The kernel was linked at one address, recorded at a second, and now runs at a third.
class AnnotateKernel : public Annotate {
 protected:
  AnnotateKernel() {
    elf.base = 0xffffffff81000000 - 0x200;
    elf.symbols.push_back({"_text", 0});
    write("image", elf.file());
    write("names",
          "ffffffff95000000 T _text\nffffffff95000000 T listed\nffffffff9500000c T next\n"
          "ffffffffc5000020 t play\t[snd]\n");
    recording.kernel_build_id("this");
    recording.map_kernel(0xffffffff90000000, 0x1000, "[kernel.kallsyms]_text");
    recording.map_kernel(0xffffffffc0000000, 0x1000, "[snd]");
    recording.sample({.time = 1, .ip = 0xffffffff90000002, .in_kernel = true});
    recording.sample({.time = 2, .ip = 0xffffffffc0000024, .in_kernel = true});
    write("perf.data", recording.file());
  }
};

TEST_F(AnnotateKernel, CodeAndNamesComeFromAnImageOfTheSameBuild) {
  expect_failure("perfhost annotate", "give --vmlinux; looked for vmlinux, /boot/vmlinux");
  const std::string line = "100.00 : ffffffff81000002: inc %eax";
  EXPECT_THAT(lines_of("perfhost annotate -k image"), Contains(line));
  EXPECT_EQ(samples_by("sym", "--vmlinux image")["[k] spin"], 1);
  write("root/boot/vmlinux", elf.file());
  EXPECT_THAT(lines_of("perfhost annotate --symfs root"), Contains(line));
  expect_failure("perfhost annotate --symfs root --ignore-vmlinux", "--ignore-vmlinux was given");
  EXPECT_FALSE(samples_by("sym", "-k image --ignore-vmlinux").contains("[k] spin"));
  elf.build_id = "else";
  write("image", elf.file());
  expect_failure("perfhost report -k image", "another build than the recorded 74686973");
  expect_failure("perfhost report -k names", "not an ELF file");
}

TEST_F(AnnotateKernel, NamesComeFromAGivenList) {
  EXPECT_EQ(samples_by("sym", "--kallsyms names"), (Counts{{"[k] listed", 1}, {"[k] play", 1}}));
  expect_failure("perfhost report --kallsyms absent", "not a readable file");
}

TEST_F(AnnotateKernel, CodeComesFromTheMemoryOfTheRunningBuild) {
  write("proc/kallsyms", read("names"));
  write("sys/kernel/notes", "\4\0\0\0\4\0\0\0\3\0\0\0GNU\0this"s);
  const std::string command = "PROCFS_PATH=proc SYSFS_PATH=sys perfhost annotate";
  expect_failure(command, "proc/kcore cannot be read");
  elf.base = 0xffffffff95000000 - 0x200;
  write("proc/kcore", elf.file());
  EXPECT_THAT(lines_of(command),
              IsSupersetOf({"100.00 : ffffffff95000002: inc %eax",
                            "0.00 : ffffffff95000006: call ffffffff9500000c <next>"}));
}

// Each of its page faults is in `touch`: 30 for line 6, and 10 for line 7.
class AnnotateSource : public LiveSandbox {
 protected:
  void SetUp() override {
    LiveSandbox::SetUp();
    if (IsSkipped()) return;
    if (run("cc --version").status != 0) GTEST_SKIP() << "there is no C compiler";
    write("src/pages.c",
          "static volatile char pages[64][65536] __attribute__((aligned(65536)));\r\n"
          "static inline __attribute__((always_inline)) void touch(int page) {\r\n"
          "\tpages[page][0] = 1; /* \xff \x1b é */\r\n"
          "}\r\n"
          "__attribute__((noinline)) void work(void) {\r\n"
          "\tfor (int i = 0; i < 30; ++i) touch(i);\r\n"
          "\tfor (int i = 30; i < 40; ++i) touch(i);\r\n"
          "}\r\n"
          "#include <sys/prctl.h>\r\n"
          "int main(void) { prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); work(); }");
    output_of("cc -O1 -g src/pages.c -o pages && perfhost record -e page-faults:u -c 1 ./pages");
  }
};

TEST_F(AnnotateSource, LinesArePrintableAndInlinedCodeCanBeChargedToItsCall) {
  const auto listing = lines_of("perfhost annotate -l work");
  EXPECT_THAT(listing, IsSupersetOf({"100.00 pages.c:3", ": touch():",
                                     ": 3 pages[page][0] = 1; /* \uFFFD \uFFFD é */"}));
  EXPECT_THAT(lines_of("perfhost annotate -l --no-inline work"), Contains("75.00 pages.c:6"));
  EXPECT_THAT(
      output_of("perfhost annotate --by-line work"),
      HasSubstr("   75.00 : 6            for (int i = 0; i < 30; ++i) touch(i);\n   25.00 : 7"));
  EXPECT_THAT(output_of("perfhost annotate --by-line --format csv work"),
              HasSubstr("work,lines,25.0000,10,10,pages.c,7,"));
  write(".perfconfig", "[annotate]\nshow_linenr = true\n");
  EXPECT_THAT(output_of("perfhost annotate --stdio2 work"), ::testing::ContainsRegex(" 3 +pages"));
  write(".perfconfig", "[annotate]\nhide_src_code = true\n");
  EXPECT_THAT(output_of("perfhost annotate work"), Not(HasSubstr("touch")));
}

TEST_F(AnnotateSource, AMissingFileIsNamedAndMayBeElsewhere) {
  output_of("mkdir moved && mv src/pages.c moved");
  const auto outcome = run("perfhost annotate --by-line work");
  EXPECT_THAT(outcome.err, HasSubstr("looked for " + (folder / "src/pages.c").string()));
  EXPECT_THAT(content_lines(outcome.out), Contains("75.00 : 6 pages.c:6"));
  EXPECT_THAT(output_of("perfhost annotate work --prefix moved --prefix-strip 99"),
              HasSubstr("pages[page][0]"));
}

TEST_F(AnnotateSource, PercentagesMatchPerfs) {
  if (!has_perf_6_1() || run("objdump --version").status != 0)
    GTEST_SKIP() << "needs perf 6.1 and objdump";
  output_of("perf record -N -e '{page-faults:u,minor-faults:u}' -c 1 ./pages");
  for (const std::string options : {" work", " -d ld-linux-x86-64.so.2,pages", " -n work"}) {
    const auto shares = " annotate --stdio" + options +
                        R"( | sed -nE 's/^([ 0-9.]+): +([0-9a-f]+): .*/\2 \1/p' |)"
                        " grep -E ' [0.]*[1-9]' | sort";
    const auto expected = lines_of("LC_ALL=C; perf" + shares);
    ASSERT_GE(expected.size(), 2);
    EXPECT_EQ(lines_of("LC_ALL=C; perfhost" + shares), expected) << options;
  }
}

}  // namespace
}  // namespace perfhost::test

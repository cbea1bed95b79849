#include "support/custom_recording.hpp"
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;

constexpr std::uint64_t text = 0xffffffff81000000;
constexpr std::uint64_t module_text = 0xffffffffc0000000;
constexpr auto guest_kernel = PERF_RECORD_MISC_GUEST_KERNEL;
constexpr auto guest_user = PERF_RECORD_MISC_GUEST_USER;
constexpr auto given = " --guestkallsyms kallsyms --guestmodules modules ";

std::string kallsyms_of(const std::string& name) {
  return "ffffffff81000000 T _text\nffffffff81000100 T " + name + "_read\nffffffff81000200 T " +
         name + "_write\nffffffff81001000 T _etext\nffffffffc0000000 t " + name +
         "_poll\t[virtio]\n";
}

template <typename Base>
class WithGuestFiles : public Base {
 protected:
  WithGuestFiles() {
    for (const auto& [prefix, name] : {std::pair<std::string, std::string>("", "usual"),
                                       {"mount/70/proc/", "first"},
                                       {"mount/80/proc/", "second"}}) {
      this->write(prefix + "kallsyms", kallsyms_of(name));
      this->write(prefix + "modules", "virtio 8192 0 - Live 0xffffffffc0000000\n");
    }
  }
};

class Guests : public WithGuestFiles<Sandbox> {
 protected:
  Guests() {
    recording.event("cycles", {.sample_period = 1, .sample_type = PERF_SAMPLE_CALLCHAIN});
  }

  void sample(std::uint16_t mode, std::uint64_t pid, std::uint64_t ip,
              std::vector<std::uint64_t> chain = {}) {
    chain.insert(chain.begin(), {100, ip, CustomRecording::pair(pid, pid), ++time, chain.size()});
    recording.record(PERF_RECORD_SAMPLE, mode, CustomRecording::words(chain));
  }

  void map(std::uint16_t mode, std::uint64_t pid, std::uint64_t start, std::uint64_t length,
           std::uint64_t offset, const std::string& path) {
    recording.note(
        PERF_RECORD_MMAP, mode, ++time,
        CustomRecording::words({CustomRecording::pair(pid, pid), start, length, offset}) +
            CustomRecording::padded(path));
  }

  // Of each guest: 2 in read, 1 in write, 1 in the module and 1 in user space. And 1 in the host.
  void sample_both() {
    for (const std::uint64_t pid : {70, 80}) {
      for (const std::uint64_t ip : {text + 0x110, text + 0x120, text + 0x210, module_text + 8})
        sample(guest_kernel, pid, ip);
      sample(guest_user, pid, 0x400000);
    }
    sample(PERF_RECORD_MISC_USER, 70, 0x500000);
    save();
  }

  // perf names nothing in a guest without this.
  void map_usual_kernel() {
    map(guest_kernel, 0, text, 0x1000, text, "[guest.kernel.kallsyms]_text");
    map(guest_kernel, 0, module_text, 0x2000, 0, "[virtio]");
  }

  void save() const {
    write("pipe", recording.bytes());
    output_of(
        "perfhost inject -i pipe -o perf.data && cp perf.data perf.data.guest && cp perf.data "
        "perf.data.kvm && cp perf.data perf.data.host");
  }

  // perf 6.1 does not name the functions of a guest's modules.
  void expect_as_perf(const std::string& words, const std::string& rows, std::size_t count) const {
    const auto rest = " kvm " + words + " | grep -v -e '^#' -e virtio | grep " + rows + " | sort";
    const auto ours = lines_of("perfhost" + rest);
    EXPECT_EQ(ours.size(), count);
    if (part_needs_perf()) {
      EXPECT_EQ(ours, lines_of("perf" + rest));
    }
  }

  CustomRecording recording;
  std::uint64_t time = 0;
};

TEST_F(Guests, AreNamedFromTheGivenLists) {
  sample_both();
  Counts expected = {{"[guest.kernel.kallsyms]|[g] usual_read", 4},
                     {"[guest.kernel.kallsyms]|[g] usual_write", 2},
                     {"[virtio]|[g] usual_poll", 2},
                     {"[unknown]|[u] 0x0000000000400000", 2}};
  EXPECT_EQ(samples_by("dso,sym", "", std::string("perfhost kvm") + given), expected);
  expected["[unknown]|[.] 0x0000000000500000"] = 1;
  EXPECT_EQ(samples_by("dso,sym", "", std::string("perfhost kvm --host") + given), expected);
  EXPECT_EQ(samples_by("dso,sym", given), expected);
  EXPECT_EQ(samples_by("sym", "", "perfhost kvm --host --no-guest"),
            (Counts{{"[.] 0x0000000000500000", 1}}));
  output_of(R"(sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' kallsyms modules)");
  EXPECT_EQ(samples_by("dso,sym", given), expected);
}

TEST_F(Guests, EachHasItsFolderUnderTheMount) {
  sample_both();
  EXPECT_EQ(samples_by("dso,sym", "", "perfhost kvm --guestmount mount"),
            (Counts{{"[guest.kernel.kallsyms.70]|[g] first_read", 2},
                    {"[guest.kernel.kallsyms.70]|[g] first_write", 1},
                    {"[virtio]|[g] first_poll", 1},
                    {"[guest.kernel.kallsyms.80]|[g] second_read", 2},
                    {"[guest.kernel.kallsyms.80]|[g] second_write", 1},
                    {"[virtio]|[g] second_poll", 1},
                    {"[unknown]|[u] 0x0000000000400000", 2}}));
}

TEST_F(Guests, SharesEqualPerfs) {
  map_usual_kernel();
  sample_both();
  const std::string report =
      " report --stdio -g none --no-children --show-cpu-utilization -s dso,sym";
  expect_as_perf(given + report, "%", 3);
  expect_as_perf(given + ("--host --guest" + report), "%", 4);
}

TEST_F(Guests, ShareNeitherTheHostsNamesNorEachOthersStacks) {
  map(PERF_RECORD_MISC_KERNEL, UINT32_MAX, text, 0x1000, text, "[kernel.kallsyms]_text");
  write("host", kallsyms_of("host"));
  sample(PERF_RECORD_MISC_KERNEL, 70, text + 0x110);
  for (const std::uint64_t pid : {70, 80, 90})
    sample(guest_kernel, pid, text + 0x110,
           {PERF_CONTEXT_GUEST_KERNEL, text + 0x110, text + 0x210});
  save();
  const std::string options = " --kallsyms host --guestmount mount ";
  EXPECT_THAT(lines_of("perfhost script -F ip,sym" + options + "| awk '{ print $2 }'"),
              ElementsAre("host_read", "first_read", "first_write", "second_read", "second_write",
                          "[unknown]", "[unknown]"));
  output_of("perfhost config guest.mount=mount");
  EXPECT_THAT(output_of("perfhost export --format folded -o -"), HasSubstr("second_write"));
}

TEST_F(Guests, MayHaveBootedAgainSinceTheRecording) {
  constexpr std::uint64_t moved = 0x4000000;
  map(guest_kernel, 0, text + moved, 0x1000, text + moved, "[guest.kernel.kallsyms]_text");
  map(guest_kernel, 0, module_text + moved, 0x1000, 0, "/lib/modules/6.1/virtio.ko");
  sample(guest_kernel, 70, text + moved + 0x210);
  sample(guest_kernel, 70, module_text + moved + 8);
  save();
  EXPECT_EQ(samples_by("sym", "--guestkallsyms kallsyms"),
            (Counts{{"[g] usual_write", 1}, {"[g] usual_poll", 1}}));
}

TEST_F(Guests, AreNamedFromAKernelImage) {
  write("kernel.s",
        ".globl _text\n_text: .skip 0x100\n.type image_read, @function\nimage_read: .skip "
        "0x100\n.size image_read, 0x100\n");
  output_of("cc -nostdlib -static -Wl,-Ttext=0xffffffff81000000,-e_text -o image kernel.s");
  map_usual_kernel();
  sample(guest_kernel, 70, text + 0x110);
  save();
  EXPECT_EQ(samples_by("sym", "", "perfhost kvm --guestvmlinux image"),
            (Counts{{"[g] image_read", 1}}));
  if (part_needs_perf()) {
    EXPECT_EQ(samples_by("sym", "", "perf kvm --guestvmlinux image"),
              (Counts{{"[g] image_read", 1}}));
  }
}

TEST_F(Guests, HaveTheirProgramsUnderTheMount) {
  output_of("cp $BUILD/tests/programs/tree-fp mount/70/program");
  const auto main = std::stoull(
      output_of("nm mount/70/program | awk '$3 == \"main\" { print $1 }'"), nullptr, 16);
  for (const std::uint64_t pid : {70, 80}) {
    map(guest_user, pid, 0x400000, 0x100000, 0, "/program");
    sample(guest_user, pid, 0x400000 + main);
  }
  save();
  EXPECT_THAT(
      lines_of(
          "perfhost script -G -F pid,ip,sym,dso --guestmount mount | awk '{ print $1, $3, $4 }'"),
      ElementsAre("70 main (/program)", "80 [unknown] (/program)"));
}

TEST_F(Guests, AreComparedByDiff) {
  map_usual_kernel();
  sample_both();
  output_of("cp perf.data before");
  for (int count = 0; count < 9; ++count) sample(guest_kernel, 70, text + 0x210);
  save();
  const auto diff = given + std::string("diff before perf.data");
  const auto rows = lines_of("perfhost kvm" + diff);
  EXPECT_THAT(rows, Contains("18.18% +36.82% [guest.kernel.kallsyms] [g] usual_write"));
  EXPECT_THAT(rows, Not(Contains(HasSubstr("[.]"))));
  expect_as_perf(diff, "usual_", 2);
}

TEST_F(Guests, FilesThatWillNotDoAreRefused) {
  sample_both();
  write("hidden", "0000000000000000 T _text\n");
  expect_failure("perfhost kvm --guestkallsyms absent report", "not a readable file");
  expect_failure("perfhost kvm --guestkallsyms hidden report", "shows no addresses");
  expect_failure("perfhost script --guestvmlinux kallsyms", "not an ELF file");
  expect_failure("perfhost report --guestmount mount/70", "no folder that is named");
  expect_failure("perfhost kvm --no-guest report", "needs --host");
  expect_failure("perfhost kvm reprot", "report");
  expect_failure("perfhost kvm stat", "not supported");
}

using RecordedGuests = WithGuestFiles<LiveSandbox>;

TEST_F(RecordedGuests, HaveTheirSidesAndFileNames) {
  const auto exclusions = [&](const std::string& options, const std::string& file) {
    return lines_of("perfhost kvm " + options +
                    " record -q -e cpu-clock:u true && perfhost evlist -v -i " + file +
                    " | sed -nE 's/.*exclude_(host|guest).*/\\1/p'");
  };
  EXPECT_THAT(exclusions("", "perf.data.guest"), ElementsAre("host"));
  EXPECT_THAT(exclusions("--host", "perf.data.kvm"), ElementsAre());
  EXPECT_THAT(exclusions("--host --no-guest", "perf.data.host"), ElementsAre("guest"));
  EXPECT_THAT(exclusions("--guest -o mine", "mine"), ElementsAre("host"));
}

TEST_F(RecordedGuests, HaveTheirKernelsDescribed) {
  write("mount/70/sys/kernel/notes",
        CustomRecording::words({CustomRecording::pair(4, 20), CustomRecording::pair(3, 0x554e47)}) +
            std::string(20, '\x77'));
  const auto entry = std::string(40, '7') + " [guest.kernel.kallsyms.70]";
  for (const std::string output : {"", "-o - > perf.data.guest"}) {
    output_of("perfhost kvm --guestmount mount record -q -e cpu-clock:u " + output + " true");
    for (const std::string tool : {"perfhost", "perf"}) {
      if (tool == "perf" && !part_needs_perf()) continue;
      const auto records = output_of(tool + " report -D -i perf.data.guest");
      EXPECT_THAT(records, HasSubstr("MMAP 80/0: [0xffffffff81000000(0x7effffff) @ "
                                     "0xffffffff81000000]: x [guest.kernel.kallsyms.80]_text"));
      EXPECT_THAT(records, HasSubstr("MMAP 70/0: [0xffffffffc0000000(0x2000) @ 0]: x [virtio]"));
      if (tool == "perfhost" || output.empty()) {
        EXPECT_THAT(lines_of(tool + " kvm --guestmount mount buildid-list"), Contains(entry));
      }
    }
  }
}

}  // namespace
}  // namespace perfhost::test

// What record, buildid-cache and inject keep of programs and of the kernel.
#include "stepped_recording.hpp"
#include "support/kernel_core.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

using namespace std::string_literals;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::IsEmpty;

class KeptFiles : public SteppedRecording {
 protected:
  // Makes `app` a stripped known-counts, with its debug file on a server.
  std::string publish_app() const {
    output_of(
        "strip $BUILD/tests/programs/known-counts -o app\n"
        "at=server/buildid/$(perfhost buildid-list -i app); mkdir -p $at\n"
        "objcopy --only-keep-debug $BUILD/tests/programs/known-counts $at/debuginfo");
    return " --debuginfod=file://$PWD/server ";
  }

  void expect_app_named(bool is_named) const {
    EXPECT_EQ(output_of("perfhost script -F ip,sym").find("perform") != std::string::npos,
              is_named);
  }

  void write_notes(const std::string& path, const std::string& id) const {
    write(path + "/sys/kernel/notes",
          "\4\0\0\0"s + static_cast<char>(id.size()) + "\0\0\0\3\0\0\0GNU\0"s + id);
  }
};

TEST_F(KeptFiles, AreAllThatWereMappedOnRequest) {
  const std::string cached = " known-counts writes 1; perfhost buildid-cache -l";
  EXPECT_THAT(output_of(record + cached), Not(HasSubstr("libc.so")));
  EXPECT_THAT(output_of(record + "--buildid-all" + cached), HasSubstr("libc.so"));
}

TEST_F(KeptFiles, HaveTheirIdsInMappingsUnlessRefused) {
  write(".perfconfig", "[record]\nbuild-id = no-mmap\n");
  const std::string attributes = " true; perfhost evlist -v";
  EXPECT_THAT(output_of(record + attributes), Not(HasSubstr("build_id: 1")));
  EXPECT_THAT(output_of(record + "--buildid-mmap" + attributes), HasSubstr("build_id: 1"));
}

TEST_F(KeptFiles, IncludeDownloadedDebugFiles) {
  const auto server = publish_app();
  output_of(record + "./app writes 3");
  expect_app_named(false);
  output_of(record + server + "./app writes 3; rm -r .cache");
  expect_app_named(true);
  output_of("perfhost buildid-cache -P");
  expect_app_named(false);
  output_of("perfhost buildid-cache -a app" + server + "; rm -r .cache server");
  expect_app_named(true);
  expect_failure(record + "--debuginfod true", "needs servers");
  expect_failure(record + "-N" + server + "true", "turned off");
}

TEST_F(KeptFiles, IncludeAnImageOfTheRunningKernel) {
  write("image.c", "int main() {}");
  output_of(
      "cc -Wl,--build-id=0x74686973 image.c -o image; mkdir -p sys/devices/system/cpu\n"
      "cp /sys/devices/system/cpu/online sys/devices/system/cpu");
  write_notes(".", "else");
  expect_failure("SYSFS_PATH=sys " + record + "--vmlinux image true", "another build");
  write_notes(".", "this");
  output_of("SYSFS_PATH=sys " + record +
            "--vmlinux image true; cmp image .debug/.build-id/74/686973/elf");
}

TEST_F(KeptFiles, ComeFromAnotherMountNamespace) {
  if (run("unshare -m true").status != 0) GTEST_SKIP() << "needs root";
  const auto listed = lines_of(
      "mkdir inner; mkfifo to from; unshare -m sh -c 'mount -t tmpfs none inner\n"
      "cp $(which tree-fp) inner/real; ln -s $PWD/inner/real inner/app; echo; read line' <to >from "
      "&\n"
      "exec 7>to; read <from; ! perfhost buildid-cache -a $PWD/inner/app\n"
      "perfhost buildid-cache --target-ns $! -a $PWD/inner/app -l");
  EXPECT_THAT(listed, ElementsAre(lines_of("perfhost buildid-list -i $(which tree-fp)").at(0) +
                                  " " + (folder / "inner/app").string()));
  expect_failure("perfhost buildid-cache --target-ns $$ -a app", "starts with /");
}

// The machine under `other` has a page of code, a page of secrets, and a module.
class KernelCopy : public KeptFiles {
 protected:
  KernelCopy() {
    constexpr std::uint64_t page = 0x10000;
    auto kernel = std::string(2 * page, '\x90').replace(2, 2, "\xff\xc0");
    write("other/proc/kcore",
          kernel_core({{text, kernel.replace(page, 6, "secret")},
                       {module, std::string(page, '\x90').replace(4, 2, "\xff\xc8")}}));
    write("other/proc/kallsyms",
          "ffffffff95000000 T _text\nffffffff95000000 T spin\nffffffff9500000c T next\n"
          "ffffffff95000100 T _etext\nffffffffc5000000 t play\t[snd]\nffffffffc5000010 t "
          "stop\t[snd]\n");
    write("other/proc/modules", "snd 4096 0 - Live 0xffffffffc5000000\n");
    write_notes("other", build_id);
  }

  void expect_code_in(const std::string& file) const {
    SyntheticRecording recording;
    recording.kernel_build_id(build_id);
    recording.map_kernel(text, 0x1000, "[kernel.kallsyms]_text");
    recording.map_kernel(module, 0x1000, "[snd]");
    recording.sample({.time = 1, .ip = text + 2, .in_kernel = true});
    recording.sample({.time = 2, .ip = module + 4, .in_kernel = true});
    write(file, recording.file());
    EXPECT_THAT(output_of("perfhost annotate --stdio"),
                AllOf(HasSubstr("spin"), HasSubstr("inc "), HasSubstr("dec ")));
  }

  static constexpr std::uint64_t text = 0xffffffff95000000;
  static constexpr std::uint64_t module = 0xffffffffc5000000;
  const std::string build_id = std::string(20, '\x77');
  const std::string with_kcore = "PROCFS_PATH=other/proc " + record + "--kcore ";
};

TEST_F(KernelCopy, GoesIntoTheRecording) {
  output_of(with_kcore + "known-counts writes 4");
  expect_writes("perf.data", 4);
  EXPECT_THAT(lines_of("stat -c '%a %n' perf.data/kcore_dir/*"),
              ElementsAre("600 perf.data/kcore_dir/kallsyms", "600 perf.data/kcore_dir/kcore",
                          "600 perf.data/kcore_dir/modules"));
  EXPECT_EQ(read("perf.data/kcore_dir/kcore").find("secret"), std::string::npos);
  expect_code_in("perf.data/data");
  expect_failure(with_kcore + "-o - true", "needs a regular file");
  expect_failure("rm other/proc/kcore; " + with_kcore + "touch ran", "kcore cannot be read");
  EXPECT_FALSE(std::filesystem::exists(folder / "ran"));
}

TEST_F(KernelCopy, GivesWayToTheNextRecording) {
  long count = 0;
  for (const auto& command : {with_kcore, with_kcore, with_kcore, record, record, with_kcore}) {
    output_of(command + "known-counts writes " + std::to_string(++count));
    expect_failure(command + "./absent", "cannot run");
    EXPECT_EQ(writes_in("perf.data"), count);
    if (count == 1) continue;
    EXPECT_EQ(writes_in("perf.data.old"), count - 1);
    EXPECT_THAT(lines_of("ls -d perf.data*"), ElementsAre("perf.data", "perf.data.old"));
  }
  write("perf.data/notes", "mine");
  EXPECT_NE(run(record + "true").status, 0);
  EXPECT_EQ(read("perf.data/notes"), "mine");
}

TEST_F(KernelCopy, GoesIntoTheCacheOnce) {
  output_of(
      "perfhost buildid-cache -k other/proc/kcore; perfhost buildid-cache --kcore "
      "other/proc/kcore");
  EXPECT_EQ(lines_of("ls .debug/?kernel.kcore?/77*").size(), 1);
  EXPECT_THAT(lines_of("perfhost buildid-cache -l"),
              ElementsAre(std::string(40, '7') + " [kernel.kcore]"));
  expect_code_in("perf.data");
  EXPECT_THAT(lines_of("perfhost buildid-cache -P -l; find .debug -type f"), IsEmpty());
  write("other/proc/kcore", read("other/proc/kcore").substr(0, 999));
  expect_failure("perfhost buildid-cache -k other/proc/kcore", "ends within");
}

using InjectedIds = KeptFiles;

TEST_F(InjectedIds, GoIntoTheMappings) {
  output_of(record + "-B --no-buildid-mmap -o in known-counts writes 6");
  const auto id = "<" + lines_of("perfhost buildid-list -i $(which known-counts)").at(0) + ">";
  const std::string mappings = "; perfhost script --show-mmap-events | grep MMAP";
  EXPECT_THAT(output_of("cp in perf.data" + mappings), Not(HasSubstr(id)));
  EXPECT_THAT(
      lines_of("perfhost inject --mmap2-buildid-all -i in -o perf.data" + mappings),
      AllOf(Contains(HasSubstr(id)), Contains(AllOf(HasSubstr("libc.so"), HasSubstr(" <")))));
  expect_writes("perf.data", 6);
  for (const std::string command :
       {"perfhost inject -B -i in -o perf.data",
        "perfhost inject -i in | perfhost inject --mmap2-buildids >perf.data"}) {
    EXPECT_THAT(output_of(command + mappings), AllOf(HasSubstr(id), Not(HasSubstr("libc.so"))));
    expect_writes("perf.data", 6);
  }
}

TEST_F(InjectedIds, LeaveTheMappingsOfCallers) {
  const std::string stacks = "; perfhost script -F ip,sym,dso";
  const auto before = output_of(record + "--call-graph dwarf known-counts writes 2" + stacks);
  EXPECT_THAT(before, HasSubstr("libc.so"));
  EXPECT_EQ(output_of("mv perf.data in; perfhost inject -B -i in -o perf.data" + stacks), before);
}

TEST_F(InjectedIds, IncludeThoseOfGuests) {
  write_notes("guests/321", "this");
  write("guests/321/proc/kallsyms", "ffffffff81000000 T _text\n");
  output_of(record + "-o in true; perfhost inject --guestmount guests -i in -o perf.data");
  EXPECT_THAT(lines_of("perfhost buildid-list"), Contains("74686973 [guest.kernel.kallsyms.321]"));
}

TEST_F(InjectedIds, ComeFromNoKernelImageIfItIsIgnored) {
  if (run("perfhost stat -e cs:k true").status != 0) GTEST_SKIP() << "may not sample the kernel";
  output_of("perfhost record -B --no-buildid-mmap -e faults -c 1 -o in true");
  const std::string inject = "perfhost inject --buildid-all -k absent -i in -o out";
  expect_failure(inject, "cannot use absent as the kernel");
  output_of(inject + " --ignore-vmlinux");
}

using TraceFields = LiveSandbox;

TEST_F(TraceFields, AreListedAsPerfDoes) {
  if (with_tracefs().empty()) GTEST_SKIP() << "needs tracefs";
  output_of(with_tracefs() + "perfhost record -e faults:u,syscalls:sys_enter_close -c 1 true");
  const auto listed = output_of("perfhost evlist --trace-fields -F");
  EXPECT_EQ(listed,
            "faults:u: sample_period=1, (not a tracepoint)\n"
            "syscalls:sys_enter_close: sample_period=1, trace_fields: __syscall_nr,fd\n");
  if (part_needs_perf()) {
    EXPECT_EQ(listed, output_of("perf evlist --trace-fields -F"));
  }
}

}  // namespace
}  // namespace perfhost::test

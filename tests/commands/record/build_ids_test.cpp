// evlist, buildid-list, buildid-cache, and the cache that record fills.
#include <unistd.h>

#include <array>

#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::EndsWith;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

using EventList = LiveSandbox;

TEST_F(EventList, ShowsEventsGroupsAndRates) {
  const std::string record = "perfhost record -e '{faults:u,cs:u}' -e cpu-clock/freq=99/u -c 7 ";
  output_of(record + "true");
  EXPECT_THAT(lines_of("perfhost evlist"), ElementsAre("faults:u", "cs:u", "cpu-clock/freq=99/u"));
  EXPECT_THAT(lines_of("perfhost evlist -F"),
              ElementsAre("faults:u: sample_period=7", "cs:u: sample_period=7",
                          "cpu-clock/freq=99/u: sample_freq=99"));
  EXPECT_THAT(lines_of(record + "-o - true | perfhost evlist -g"),
              ElementsAre("{faults:u,cs:u}", "cpu-clock/freq=99/u"));
  EXPECT_THAT(output_of("perfhost evlist -v"), HasSubstr("cs:u: type: 1, size: "));
  expect_failure("perfhost evlist -g -v", "cannot be combined");
}

TEST_F(EventList, AgreesWithPerfAsBuildIdListDoes) {
  if (!has_perf_6_1()) GTEST_SKIP() << "needs perf 6.1";
  output_of(
      "perf record -e '{faults:u,cs:u}' -e cpu-clock:u -c 1000000 -e faults/period=1/u tree-fp");
  for (const std::string command :
       {"evlist", "evlist -g", "evlist -F", "evlist -v", "buildid-list", "buildid-list -H",
        "buildid-list -k", "buildid-list -i $(which tree-fp)"}) {
    EXPECT_EQ(output_of("perfhost " + command), output_of("perf " + command)) << command;
  }
}

using BuildIdList = Sandbox;

TEST_F(BuildIdList, ShowsTheKernelAndItsModules) {
  const auto note = [](const std::string& id) {
    return std::string("\4\0\0\0\4\0\0\0\3\0\0\0GNU\0", 16) + id;
  };
  write("sys/kernel/notes", note("core"));
  write("sys/module/snd/notes/.note.gnu.build-id", note("part"));
  write("proc/kallsyms", "ffffffff81000000 T _text\n");
  write("proc/modules", "snd 4096 0 - Live 0xffffffffc0000000\n");
  const std::string list = "PROCFS_PATH=proc SYSFS_PATH=sys perfhost buildid-list ";
  EXPECT_EQ(output_of(list + "-k"), "636f7265\n");
  EXPECT_THAT(lines_of(list + "-m"),
              ElementsAre("636f7265 ffffffff81000000 ffffffff81000000 [kernel.kallsyms]",
                          "70617274 ffffffffc0000000 ffffffffc0001000 [snd]"));
  expect_failure(list + "-i $(which tree-without-build-id)", "has no build id");
}

TEST_F(BuildIdList, WithHitsShowsOnlySampledFiles) {
  SyntheticRecording recording;
  recording.kernel_build_id("core");
  recording.map_kernel(0xffffffff81000000, 0x1000, "[kernel.kallsyms]_text");
  recording.map(1, 1, 0x1000, 0x1000, "/absent/hit");
  recording.map(1, 1, 0x2000, 0x1000, "/absent/idle");
  recording.sample({.time = 2, .ip = 0x1800});
  write("perf.data", recording.file());
  EXPECT_EQ(output_of("perfhost buildid-list"),
            "636f7265" + std::string(32, '0') + " [kernel.kallsyms]\n");
  EXPECT_EQ(output_of("perfhost buildid-list --with-hits"), std::string(41, ' ') + "/absent/hit\n");
}

// The programs `app` and `other`, which are two builds.
template <typename Base>
class WithPrograms : public Base {
 protected:
  WithPrograms() {
    this->output_of("cp $(which tree-fp) app; cp $(which tree-optimised) other");
    app = line_of("app");
    other = line_of("other");
  }

  std::string line_of(const std::string& file) const {
    return this
        ->lines_of("echo $(readelf -n '" + file + "' | sed -n 's/.*Build ID: //p') " +
                   "\"$(realpath '" + file + "')\"")
        .at(0);
  }
  Lines cached(const std::string& tool = "perfhost") const {
    return this->lines_of(tool + " buildid-cache -l");
  }

  std::string app;
  std::string other;
};

using Cache = WithPrograms<Sandbox>;

TEST_F(Cache, AddsRemovesAndPurgesLists) {
  EXPECT_THAT(cached(), IsEmpty());
  EXPECT_THAT(lines_of("perfhost buildid-cache -v -a app,other"),
              ElementsAre("Added " + app, "Added " + other));
  EXPECT_THAT(cached(), ElementsAre(app, other));
  output_of("perfhost buildid-cache -r other && cp other app && perfhost buildid-cache -a app");
  EXPECT_THAT(cached(), UnorderedElementsAre(app, line_of("app")));
  output_of("rm app && perfhost buildid-cache -p app");
  EXPECT_THAT(cached(), IsEmpty());
  output_of("perfhost buildid-cache -a other,[vdso] && perfhost buildid-cache -P");
  EXPECT_THAT(lines_of("find .debug"), ElementsAre(".debug"));
}

TEST_F(Cache, OneBadFileDoesNotStopTheOthers) {
  write("text", "no program");
  const auto outcome =
      run("perfhost buildid-cache -a absent,text,app,$(which tree-without-build-id) -r other");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(
      content_lines(outcome.err),
      ElementsAre(EndsWith("remove other: this build is not in the cache"),
                  EndsWith("add absent: No such file or directory"),
                  EndsWith("add text: it is not an ELF file"), EndsWith("has no build id")));
  EXPECT_THAT(cached(), ElementsAre(app));
  expect_failure("perfhost buildid-cache -p other", "not in the cache");
  expect_failure("perfhost buildid-cache", "say what to do");
}

TEST_F(Cache, OnlyUpdateReplacesABuild) {
  output_of("strip -o stripped app && perfhost buildid-cache -a stripped,app");
  EXPECT_EQ(run("cmp stripped .debug/.build-id/*/*/elf").status, 0);
  output_of("perfhost buildid-cache -u app");
  EXPECT_EQ(run("cmp app .debug/.build-id/*/*/elf").status, 0);
  EXPECT_THAT(cached(), ElementsAre(app));
}

TEST_F(Cache, RemovesNothingOutsideItself) {
  const auto id = app.substr(0, app.find(' '));
  write("outside/" + id + "/kept", "kept");
  output_of("id=" + id + "; mkdir -p .debug/.build-id/${id:0:2}\n" +
            "ln -s ../../../outside/$id .debug/.build-id/${id:0:2}/${id:2}\n" +
            "perfhost buildid-cache -P");
  expect_failure("perfhost buildid-cache -r app", "not in the cache");
  EXPECT_EQ(read("outside/" + id + "/kept"), "kept");
}

TEST_F(Cache, ItsFolderComesFromTheOptionTheVariableOrTheSetting) {
  write(".perfconfig", "[buildid]\ndir = ~/setting\n");
  output_of(
      "set -e; mkdir sub; cd sub; perfhost buildid-cache -a ../app; cd ..\n"
      "export PERF_BUILDID_DIR=variable/; perfhost buildid-cache -a app\n"
      "perfhost --buildid-dir option buildid-cache -a app");
  EXPECT_THAT(lines_of("ls -d */.build-id/*/*/elf | cut -d/ -f1"),
              ElementsAre("option", "setting", "variable"));
}

using RecordCache = WithPrograms<LiveSandbox>;

constexpr auto record_faults = "perfhost record -q -e faults:u -c 1 ";
constexpr auto touch = "[.] tree::touch";

TEST_F(RecordCache, KeepsTheNamesOfARebuiltProgram) {
  output_of(record_faults + std::string("./app && rm app && cp other app"));
  EXPECT_EQ(samples_by("sym")[touch], 400);
  EXPECT_THAT(lines_of("perfhost buildid-cache -M perf.data"), IsEmpty());
  EXPECT_EQ(samples_by("sym", "", "perfhost --buildid-dir elsewhere")[touch], 0);
}

TEST_F(RecordCache, KeepsASeparateDebugFile) {
  output_of(
      "objcopy --only-keep-debug app app.debug && strip app && "
      "objcopy --add-gnu-debuglink=app.debug app && " +
      std::string(record_faults) + "./app && rm app app.debug");
  EXPECT_EQ(samples_by("sym")[touch], 400);
}

TEST_F(RecordCache, OutlastsCopyingOverTheProgram) {
  output_of(record_faults + std::string("./app && cp other app"));
  EXPECT_EQ(samples_by("sym")[touch], 400);
}

TEST_F(RecordCache, ALinkThatWasOverwrittenGivesNoNamesAndIsMended) {
  output_of("truncate -s 257M app");  // Too large to be copied.
  output_of(record_faults + std::string("./app && cp app saved && cp other app"));
  EXPECT_EQ(samples_by("sym")[touch], 0);
  EXPECT_THAT(lines_of("perfhost buildid-cache -M perf.data"), ElementsAre(app));
  output_of(record_faults + std::string("-o new.data ./saved && perfhost buildid-cache -a saved"));
  output_of("cp other saved");
  EXPECT_EQ(samples_by("sym")[touch], 400);
}

TEST_F(RecordCache, LeavesOutFilesThatNoSampleNeeds) {
  output_of("perfhost record -e faults:u -c 1000000 ./app");
  EXPECT_THAT(lines_of("perfhost buildid-list"), Contains(app));
  EXPECT_THAT(cached(), IsEmpty());
}

TEST_F(RecordCache, CanBeTurnedOff) {
  for (const std::string start :
       {"perfhost record -N", "perfhost record --no-buildid", "env -u HOME perfhost record",
        "perfhost --buildid-dir /dev/null record",
        "perfhost config record.build-id=no-cache; perfhost record"}) {
    output_of(start + " -e faults:u -c 1 ./app");
    EXPECT_THAT(cached(), IsEmpty()) << start;
  }
  EXPECT_THAT(lines_of("perfhost buildid-cache -M perf.data"), Contains(app));
  EXPECT_THAT(lines_of("perfhost buildid-list"), Contains(EndsWith("[kernel.kallsyms]")));
  output_of(record_faults + std::string("-B ./app"));
  EXPECT_THAT(lines_of("perfhost buildid-list"), Not(Contains(EndsWith("[kernel.kallsyms]"))));
  output_of(record_faults + std::string("--buildid-cache ./app"));
  EXPECT_THAT(cached(), Contains(app));
}

TEST_F(RecordCache, APipeAndAKilledRecordingHaveTheirBuildIds) {
  EXPECT_THAT(lines_of(record_faults + std::string("-o - ./app | perfhost buildid-list")),
              Contains(app));
  output_of(record_faults + std::string("-N sh -c './app; mv other app; ./app'"));
  if (output_of("perfhost evlist -v").find("build_id: 1") == std::string::npos) {
    GTEST_SKIP() << "this kernel puts no build ids in mapping records";
  }
  // A recorder that is killed has written neither the size of its data nor what follows the data.
  auto bytes = read("perf.data");
  std::array<std::uint64_t, 2> data{};
  bytes.copy(reinterpret_cast<char*>(data.data()), sizeof(data), 40);
  write("perf.data", bytes.replace(48, 8, 8, '\0').substr(0, data[0] + data[1]));
  for (const std::string list : {"perfhost buildid-list", "perfhost buildid-list -H"}) {
    EXPECT_THAT(lines_of(list), ::testing::IsSupersetOf({app, line_of("app")}));
  }
}

TEST_F(RecordCache, AFailureOfTheCacheFailsNoRecording) {
  write(".debug", "a file in the way");
  const auto outcome = run("perfhost record -e faults:u -c 1 ./app");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(content_lines(outcome.err), ElementsAre(HasSubstr("Captured and wrote")));
  EXPECT_EQ(samples_by("sym")[touch], 400);
  expect_failure("perfhost buildid-cache -a app", "cannot change");
  expect_failure("rm .debug; ulimit -f 8; perfhost buildid-cache -a app", "File too large");
  EXPECT_THAT(lines_of("find .debug"), ElementsAre(".debug"));
}

TEST_F(RecordCache, RootLeavesNothingOfItsOwnInAUsersHome) {
  if (geteuid() != 0) GTEST_SKIP() << "acting for another user needs root";
  output_of("chmod 755 .; mkdir home; chown 4242:4242 home; export HOME=$PWD/home SUDO_UID=4242\n" +
            std::string(record_faults) + "./app && perfhost buildid-cache -a other");
  EXPECT_THAT(cached("HOME=home perfhost"), ::testing::IsSupersetOf({app, other}));
  // Where the kernel lets a user link to root's files, those are root's still.
  EXPECT_THAT(lines_of("find home ! -user 4242 '(' -type d -o -links 1 ')'"), IsEmpty());
}

TEST_F(RecordCache, KernelSymbolsAreKeptOnlyForALongerRecording) {
  if (geteuid() != 0) GTEST_SKIP() << "sampling the kernel needs root";
  // Samples without times span none, however slow the machine is.
  output_of("perfhost record -e cs/time=0/ -c 1 sleep 0.01");
  EXPECT_THAT(cached(), Not(Contains(EndsWith("[kernel.kallsyms]"))));
  output_of("perfhost record -e cs -c 1 sh -c 'sleep 1.1; sleep 0.01'");
  EXPECT_THAT(cached(), Contains(EndsWith("[kernel.kallsyms]")));
  EXPECT_EQ(output_of("stat -c %a .debug/*kallsyms*/*/kallsyms"), "600\n");
  EXPECT_THAT(output_of("SYSFS_PATH=absent PROCFS_PATH=absent perfhost script -F ip,sym"),
              HasSubstr("schedule"));
}

TEST_F(RecordCache, IsSharedWithPerf) {
  if (!has_perf()) GTEST_SKIP() << "perf is not installed";
  output_of(record_faults + std::string("./app && perf buildid-cache -a other"));
  // Later versions of perf do not list the vdso.
  EXPECT_EQ(lines_of("perf buildid-cache -l | grep -v vdso | sort"),
            lines_of("perfhost buildid-cache -l | grep -v vdso | sort"));
  EXPECT_THAT(cached(), ::testing::IsSupersetOf({app, other}));
  output_of("mv app moved");
  EXPECT_EQ(samples_by("sym", "| sed 's/(int)//'", "perf")[touch], 400);
  output_of("mv moved app && perf buildid-cache -p app && perfhost buildid-cache -r other");
  EXPECT_THAT(cached("perf"), Not(Contains(::testing::AnyOf(app, other))));
  output_of("perf record -e faults:u -c 1 ./app && rm app");
  EXPECT_EQ(samples_by("sym")[touch], 400);
}

}  // namespace
}  // namespace perfhost::test

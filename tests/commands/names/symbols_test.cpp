// Names come from the recorded build, and from no other.
#include <unistd.h>

#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

class ProgramSymbols : public LiveSandbox {
 protected:
  void record_copy_of(const std::string& program, const std::string& prepare = "true") const {
    output_of("cp $(which " + program + ") app && " + prepare +
              " && perfhost record -N -e page-faults:u -c 1 ./app");
  }

  long named_samples() const { return samples_by("sym")["[.] tree::touch"]; }

  void expect_no_names() const {
    EXPECT_GE(samples_by("dso")["app"], 450);
    EXPECT_THAT(output_of("perfhost script | grep /app"), Not(HasSubstr("+0x")));
  }
};

TEST_F(ProgramSymbols, ComeFromASeparateDebugFile) {
  record_copy_of("tree-fp",
                 "objcopy --only-keep-debug app app.debug && strip app && "
                 "objcopy --add-gnu-debuglink=app.debug app");
  EXPECT_EQ(named_samples(), 400);
  EXPECT_GE(samples_by("srcfile")["call_tree.cpp"], 450);
  output_of("objcopy --only-keep-debug $(which tree-optimised) app.debug");
  expect_no_names();
}

TEST_F(ProgramSymbols, NeverComeFromAnotherBuild) {
  record_copy_of("tree-fp");
  output_of("mv app recorded && cp $(which tree-optimised) app");
  expect_no_names();
  output_of("cp recorded app");
  EXPECT_EQ(named_samples(), 400);
}

TEST_F(ProgramSymbols, ComeFromPerfsCacheWhenTheFileIsGone) {
  record_copy_of("tree-fp");
  output_of(
      "id=$(readelf -n app | sed -n 's/.*Build ID: //p')\n"
      "entry=.debug/.build-id/${id:0:2}/${id:2}; mkdir -p $entry && mv app $entry/elf");
  EXPECT_EQ(named_samples(), 400);
}

TEST_F(ProgramSymbols, WithoutABuildIdAreKeptOrElseRefused) {
  record_copy_of("tree-without-build-id");
  output_of("perfhost record --no-embed-symbols -o bare -e page-faults:u -c 1 ./app");
  output_of("cat $(which tree-fp) >app");
  EXPECT_EQ(named_samples(), 400);
  output_of("mv bare perf.data");
  expect_no_names();
}

TEST_F(ProgramSymbols, EachBuildAtOnePathKeepsItsOwn) {
  output_of(
      "cp $(which tree-fp) app && perfhost record -e page-faults:u -c 1 "
      "sh -c './app; cp $(which tree-optimised) app; ./app'");
  if (output_of("perfhost report --header-only").find("build_id = 1") == std::string::npos) {
    GTEST_SKIP() << "this kernel puts no build ids in mapping records";
  }
  EXPECT_GE(samples_by("dso")["app"], 900);
  EXPECT_EQ(named_samples(), 800);
  output_of("rm -r .debug");
  EXPECT_EQ(named_samples(), 400);
}

TEST_F(ProgramSymbols, PltStubsAreNamedAsObjdumpNamesThem) {
  const auto program = lines_of("which tree-optimised").at(0);
  const std::string stubs = "objdump -dF " + program +
                            R"( | sed -nE 's/^[0-9a-f]+ <(.*)@plt> .File Offset: (.*).:$/\2 \1/p')";
  SyntheticRecording recording;
  recording.map(1, 1, 0, 1 << 24, program);
  for (const auto& stub : lines_of(stubs)) {
    recording.sample({.time = 2, .ip = std::stoul(stub, nullptr, 16) + 4});
  }
  write("perf.data", recording.file());
  const auto expected = lines_of(stubs + " | cut -d' ' -f2 | c++filt -p -i | sed 's/$/@plt/'");
  ASSERT_GT(expected.size(), 10);
  EXPECT_EQ(lines_of("perfhost script -F ip,sym | sed -E 's/^ *[0-9a-f]+ //'"), expected);
}

TEST_F(ProgramSymbols, TheRunningKernelIsNamed) {
  if (geteuid() != 0) GTEST_SKIP() << "sampling the kernel needs root";
  output_of("perfhost record -e context-switches -c 1 -g sleep 0.01");
  EXPECT_THAT(output_of("perfhost script"), HasSubstr(" schedule+0x"));
}

// The recorded kernel lay at 0xffffffff81000000. The simulated one has since rebooted elsewhere.
class KernelSymbols : public Sandbox {
 protected:
  KernelSymbols() {
    write("proc/kallsyms",
          "ffffffff95000000 T _stext\nffffffff95000000 T _text\n"
          "ffffffff95000100 t alias\nffffffff95000100 T schedule\n"
          "ffffffff95001000 T _etext\nffffffffc5000020 t play\t[snd_pcm]\n");
    write("proc/modules", "snd_pcm 4096 0 - Live 0xffffffffc5000000\n");
    write("proc/sys/kernel/osrelease", "6.1.0\n");
    write("proc/sys/kernel/hostname", "here\n");
    write("sys/kernel/notes", std::string("\4\0\0\0\4\0\0\0\3\0\0\0GNU\0same", 20));
    recording.map_kernel(0xffffffff81000000, 0x1000, "[kernel.kallsyms]_text");
    recording.map_kernel(0xffffffffc0000000, 0x1000, "/lib/modules/6.1.0/snd-pcm.ko.xz");
    recording.sample({.time = 1, .ip = 0xffffffff81000110, .in_kernel = true});
    recording.sample({.time = 2, .ip = 0xffffffffc0000024, .in_kernel = true});
  }

  Counts names() const {
    write("perf.data", recording.file());
    return samples_by("dso,sym", "", "PROCFS_PATH=proc SYSFS_PATH=sys perfhost");
  }

  SyntheticRecording recording;
  const Counts named = {{"[kernel.kallsyms]|[k] schedule", 1}, {"[snd_pcm]|[k] play", 1}};
  const Counts nameless = {{"[kernel.kallsyms]|[k] 0xffffffff81000110", 1},
                           {"[snd_pcm]|[k] 0x0000000000000024", 1}};
};

TEST_F(KernelSymbols, AreRelocatedForTheSameBuild) {
  recording.kernel_build_id("same");
  EXPECT_EQ(names(), named);
}

TEST_F(KernelSymbols, AreNeverTheMarkersOfSections) {
  write("proc/kallsyms", read("proc/kallsyms") + "ffffffff95000108 D __start_init_stack\n");
  recording.kernel_build_id("same");
  EXPECT_EQ(names(), named);
}

TEST_F(KernelSymbols, NeverComeFromAnotherBuild) {
  recording.text_feature(3, "here");
  recording.text_feature(4, "6.1.0");
  recording.kernel_build_id("else");
  EXPECT_EQ(names(), nameless);
}

TEST_F(KernelSymbols, WithoutABuildIdNeedTheSameHostAndRelease) {
  EXPECT_EQ(names(), nameless);
  recording.text_feature(4, "6.1.0");
  recording.text_feature(3, "elsewhere");
  EXPECT_EQ(names(), nameless);
  recording.text_feature(3, "here");
  EXPECT_EQ(names(), named);
}

}  // namespace
}  // namespace perfhost::test

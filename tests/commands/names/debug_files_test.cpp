// Debug information in each of the places that distributions and build systems put it.
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

class DebugFiles : public LiveSandbox {
 protected:
  void record(const std::string& program = "./app") const {
    output_of("perfhost record -q -N -m 32M -e page-faults:u -c 1 --call-graph dwarf " + program);
  }
  long named(const std::string& tool = "perfhost") const {
    return samples_by("sym", "--no-children", tool)["[.] tree::touch"];
  }
  long inlined(const std::string& tool = "perfhost") const {
    return std::stol(output_of(tool + " script -F ip,sym,srcline | { grep -A1 'relay' || true; } | "
                                      "{ grep -c 'call_tree.cpp:.*inlined' || true; }"));
  }

  // Moves the program and its debug file to where a server at file://$PWD/server has them.
  void publish() const {
    output_of(
        "place=server/buildid/$(perfhost buildid-list -i app); mkdir -p $place\n"
        "objcopy --only-keep-debug app $place/debuginfo; strip app; cp app $place/executable");
  }
};

TEST_F(DebugFiles, MayBeCompressedIntoTheProgram) {
  output_of(
      "cp $(which tree-fp) app; objcopy --only-keep-debug app mini; objcopy -S -K _ZN4tree5touchEi "
      "mini\n"
      "xz mini; strip app; cp app bare; objcopy --add-section .gnu_debugdata=mini.xz app");
  record();
  EXPECT_EQ(named(), 400);
  output_of("head -c 99 mini.xz >cut; objcopy --add-section .gnu_debugdata=cut bare app");
  EXPECT_EQ(named(), 0);
}

TEST_F(DebugFiles, MayShareTheirTextThroughDwz) {
  if (run("dwz --version").status != 0) GTEST_SKIP() << "dwz is not installed";
  output_of(
      "mkdir bin share; cd bin; cp $(which tree-optimised) app; cp $(which tree-fixed-address) "
      "other\n"
      "dwz -m ../share/common.debug -r app other");
  record("bin/app");
  EXPECT_EQ(inlined(), 100);
  EXPECT_THAT(output_of("perfhost doctor perf.data"), HasSubstr("share/common.debug"));
  // Another build's strings would give wrong names.
  output_of("cp $(which tree-fp) share/common.debug");
  EXPECT_EQ(inlined(), 0);
  EXPECT_EQ(named(), 400);
}

TEST_F(DebugFiles, MayBeSplitByTheCompiler) {
  for (const std::string compiler : {"g++ -gdwarf-5", "g++ -gdwarf-4", "clang++"}) {
    if (!part_needs(run(compiler + " --version").status == 0, "needs " + compiler)) continue;
    output_of(
        "rm -rf moved; mkdir built; cd built; " + compiler +
        " -w -O2 -g -gsplit-dwarf -c $SOURCE/tests/support/programs/call_tree.cpp; g++ call_tree.o "
        "-o ../app");
    record();
    EXPECT_EQ(inlined(), 100) << compiler;
    output_of("mv built moved");
    EXPECT_EQ(inlined(), 0) << compiler;
    EXPECT_EQ(named(), 400) << compiler;
    output_of("cp moved/call_tree.dwo .");
    EXPECT_EQ(inlined(), 100) << compiler;
    output_of("rm call_tree.dwo");
  }
}

TEST_F(DebugFiles, ComeFromDebuginfodWithTheProgramItself) {
  output_of("cp $(which tree-optimised) app");
  publish();
  record();
  const std::string tool =
      "DEBUGINFOD_CACHE_PATH=$PWD/cache DEBUGINFOD_URLS=file://$PWD/server perfhost";
  EXPECT_EQ(named(), 0);
  EXPECT_EQ(named(tool), 400);
  output_of("rm app");
  EXPECT_EQ(inlined(tool), 100);
  EXPECT_EQ(run(tool + " report").err, "");
}

TEST_F(DebugFiles, AreNotAwaitedTwiceFromASilentServer) {
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t length = sizeof(address);
  auto* general = reinterpret_cast<sockaddr*>(&address);
  ASSERT_EQ(bind(listener, general, length) | listen(listener, 64) |
                getsockname(listener, general, &length),
            0);
  const auto tool =
      "no_proxy='*' DEBUGINFOD_TIMEOUT=1 DEBUGINFOD_CACHE_PATH=$PWD/cache "
      "DEBUGINFOD_URLS=http://127.0.0.1:" +
      std::to_string(ntohs(address.sin_port)) + " perfhost";
  output_of("strip -g $(which tree-fp) -o app; strip -g $(which tree-optimised) -o second");
  record("sh -c './app; ./second'");
  const auto outcome = run(tool + " report -s sym -g none");
  EXPECT_THAT(outcome.out, HasSubstr("tree::touch"));
  EXPECT_THAT(content_lines(outcome.err), ElementsAre(HasSubstr("no server answered for 1 s")));
  close(listener);
  EXPECT_THAT(content_lines(run("rm -r cache; " + tool + " report").err),
              ElementsAre(HasSubstr("Connection refused")));
}

}  // namespace
}  // namespace perfhost::test

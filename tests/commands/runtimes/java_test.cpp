#include <numeric>

#include "runtimes.hpp"

namespace perfhost::test {
namespace {

// Stacks read from the root.
const std::string to_main = "start_thread;.*JavaCalls::call_helper;";
const std::string to_work =
    to_main +
    R"(shop.Orders.main;shop.Orders.serve;shop.Orders\$\$Lambda.getAsLong;shop.Orders.lambda\$work\$[0-9];)";
const std::string in_list = ";shop.Orders.list;";
const std::string not_whole = R"(\[cut|\[unknown method\])";

class Java : public RuntimeTest {
 protected:
  void compile(const std::string& source) const {
    copy_program("java/" + source);
    in_runtime("javac -J-XX:TieredStopAtLevel=1 -d . $(find . -name '*.java')");
  }

  static std::string record(const std::string& options = "") {
    return "perfhost record -e cpu-clock:u -F 2000 --call-graph auto " + options;
  }

  FoldedStacks stacks_of(const std::string& arguments, const std::string& before = "") const {
    in_runtime(before + record() + " -- java " + arguments +
               " >out 2>err && chown $(id -u) perf.data");
    EXPECT_THAT(read("err"), Not(HasSubstr("no Java methods")));
    return stacks();
  }

  static double percent(const FoldedStacks& part, const FoldedStacks& all) {
    return 100.0 * static_cast<double>(part.samples()) / static_cast<double>(all.samples());
  }

  // On a busy machine, the last samples may be many, and are unwound when the JVM is gone.
  // It gives the stacks that claim to be whole, which must then be right.
  static FoldedStacks whole(const FoldedStacks& stacks) {
    const auto cut = stacks.with(not_whole);
    EXPECT_LE(percent(cut, stacks), 4) << cut;
    return stacks.without(not_whole);
  }

  // The commonest line of the first frame whose name is that.
  std::string line_of(const std::string& method) const {
    return lines_of("perfhost script --full-source-path -F ip,sym,srcline | grep -A1 ' " + method +
                    "$' | grep '.java:' | sort | uniq -c | sort -rn | awk '{print $2}'")
        .at(0);
  }

  std::string line_marked(const std::string& mark) const {
    return "shop/Orders.java:" +
           lines_of("grep -n '// @" + mark + "$' shop/Orders.java | cut -d: -f1").at(0);
  }
};

TEST_P(Java, NamesInterpretedMethodsAndTheirLines) {
  compile("shop");
  const auto found = whole(stacks_of("-Xint shop.Orders list 800"));
  expect_stacks(found, "Orders.checksum;", to_work + "shop.Orders.list;shop.Orders.checksum;");
  expect_stacks(found, in_list + ".*fixAfterInsertion",
                to_work + "shop.Orders.list;java.util.TreeMap.put;");
  EXPECT_EQ(line_of("shop.Orders.checksum"), line_marked("sum"));
  EXPECT_EQ(line_of("shop.Orders.serve"), line_marked("work"));
  EXPECT_EQ(line_of("shop.Orders.main"), line_marked("serve"));
  EXPECT_THAT(line_of("java.util.TreeMap.put"), ::testing::StartsWith("java/util/TreeMap.java:"));
}

TEST_P(Java, NamesCompiledAndInlinedMethodsAsIfTheyWereCalled) {
  compile("shop");
  const auto share_of_checksum = [&](const std::string& flags) {
    const auto found = whole(stacks_of("-Xbatch " + flags + " shop.Orders list 2000"));
    expect_stacks(found, "Orders.checksum;", to_work + "shop.Orders.list;shop.Orders.checksum;",
                  0.01);
    expect_stacks(found, "C2Compiler::compile_method",
                  "start_thread;.*CompileBroker::compiler_thread_loop;");
    EXPECT_EQ(line_of("shop.Orders.checksum"), line_marked("sum"));
    EXPECT_EQ(line_of("shop.Orders.serve"), line_marked("work"));
    return percent(found.with("Orders.checksum;"), found.with(in_list));
  };
  // With this collector, the inlined loop has no safepoint.
  EXPECT_NEAR(share_of_checksum("-XX:+UseSerialGC"),
              share_of_checksum("-XX:+UseSerialGC -XX:CompileCommand=dontinline,*.checksum"), 12);
  EXPECT_EQ(
      output_of(
          "perfhost report --stdio --no-children -g none -s sym | grep -c 'Orders.checksum$'"),
      "1\n");
}

TEST_P(Java, StepsOutOfStubsAdaptersHandlesAndExceptions) {
  compile("shop");
  // Compiled and interpreted methods then call each other, with arguments on the stack.
  const auto found =
      whole(stacks_of("-XX:TieredStopAtLevel=1 '-XX:CompileCommand=exclude,*Pen.price' "
                      "-XX:CompileCommand=exclude,*.many shop.Orders mixed 1500"));
  const std::string dispatch = to_work + "shop.Orders.dispatch;";
  expect_stacks(found, "price;$", dispatch + R"(shop.Orders\$(Book|Pen|Lamp).price;$)");
  expect_stacks(found, "dispatch;.*itable", dispatch + R"(vtable or itable \[stub\];$)");
  expect_stacks(found, "dispatch;.*adapters", dispatch + R"(I2C/C2I adapters \[stub\];$)", 0, 1);
  expect_stacks(found, "copy;.*stub", to_work + R"(shop.Orders.copy;.*arraycopy[^;]* \[stub\];)",
                0.1, 3);
  expect_stacks(found, "Orders.many;",
                to_work + "shop.Orders.invoke;java.lang.invoke.[^;]*;.*many;", 0.02);
  expect_stacks(found, "Orders.refuse;", to_work + "shop.Orders.recover;shop.Orders.refuse;", 0.02);
  EXPECT_EQ(found.with("0x[0-9a-f]{8}").samples(), 0);
}

TEST_P(Java, HasWholeStacksUnderEachCollector) {
  compile("shop");
  for (const std::string collector : {"Serial", "Parallel", "G1", "Z"}) {
    SCOPED_TRACE(collector);
    const auto found =
        whole(stacks_of("-Xmx128m -XX:+Use" + collector + "GC shop.Orders allocate 700"));
    expect_stacks(found, "Orders.allocate;", to_work + "shop.Orders.allocate;", 0.02);
    expect_stacks(found, "VMThread::run|Worker(Thread)?::(run|loop)",
                  "start_thread;thread_native_entry;", 0.01);
  }
}

TEST_P(Java, PassesFromJavaToCAndBack) {
  compile("Bridge.java");
  copy_program("java/bridge.c");
  in_runtime(
      "home=$(dirname $(readlink -f $(which javac)))/..; "
      "gcc -O2 -shared -fPIC -I$home/include -I$home/include/linux bridge.c -o libbridge.so");
  for (const std::string mode : {"-Xint", "-Xbatch"}) {
    expect_stacks(stacks_of(mode + " Bridge"), ";spin;",
                  to_main +
                      "Bridge.main;Bridge.outer;Java_Bridge_outer;.*JavaCalls::call_helper;"
                      "Bridge.callback;Bridge.inner;Java_Bridge_inner;spin;$",
                  0.04, 100);
  }
}

TEST_P(Java, KnowsTheLineOfAFrameThatHasBeenDeoptimised) {
  compile("Deopt.java");
  const auto found =
      stacks_of("-Xbatch -XX:+PrintCompilation -XX:CompileCommand=dontinline,*.load Deopt");
  EXPECT_THAT(output_of("grep ' 4  *Deopt::waits' out"), HasSubstr("made not entrant"));
  expect_stacks(found, "afterwards",
                to_main + "Deopt.main;Deopt.waits;Deopt.load;Deopt.afterwards;");
  EXPECT_EQ(line_of("Deopt.waits"),
            "Deopt.java:" + lines_of("grep -n @waits Deopt.java | cut -d: -f1").at(0));
}

TEST_P(Java, NeverNamesAClassThatHasTakenAnothersPlace) {
  compile("Churn.java");
  const auto found = stacks_of("-XX:+UseSerialGC Churn");
  expect_stacks(found, "Left.accept", "viaLeft;|" + not_whole);
  expect_stacks(found, "Rite.accept", "viaRite;|" + not_whole);
}

INSTANTIATE_TEST_SUITE_P(Releases, Java, ::testing::Values("system", "openjdk-21", "openjdk-25"),
                         RuntimeTest::name_of);

class JavaWithVirtualThreads : public Java {};

TEST_P(JavaWithVirtualThreads, ReachesTheCarrierUnlessFramesAreInTheHeap) {
  compile("shop");
  const std::string to_list =
      R"(start_thread;.*ForkJoinPool.runWorker;.*Continuation.enterSpecial;.*VirtualThread.run;.*shop.Orders.serve;)";
  expect_stacks(stacks_of("shop.Orders list 800 virtual"), in_list, to_list, 0.02, 50);
  expect_stacks(stacks_of("shop.Orders park 800 virtual"), in_list,
                to_list + R"(|^\[cut: on another stack\])", 0.04, 50);
}

INSTANTIATE_TEST_SUITE_P(Releases, JavaWithVirtualThreads,
                         ::testing::Values("openjdk-21", "openjdk-25"), RuntimeTest::name_of);

class OneJava : public Java {};

TEST_P(OneJava, GivesEachShortCallItsShare) {
  compile("Timed.java");
  const auto found = stacks_of("-XX:+UseG1GC Timed").with("Timed.round;");
  std::vector<double> spent;
  for (const auto& line : lines_of("cat out")) spent.push_back(std::stod(line));
  const double all = std::reduce(spent.begin(), spent.end());
  for (std::size_t index = 0; const std::string method : {"small", "medium", "large"}) {
    EXPECT_NEAR(percent(found.with(method), found.with("small|medium|large")),
                100 * spent.at(index++) / all, 3)
        << method;
  }
}

TEST_P(OneJava, IsAttachedToInAContainer) {
  if (run("unshare -mpf mount -t tmpfs none /tmp").status != 0) GTEST_SKIP() << "needs namespaces";
  compile("shop");
  // The JVM's files are then at paths that exist only for it.
  write(
      "contained.sh",
      "set -e; home=$(dirname $(readlink -f $(which java)))/..; mount -t tmpfs none /mnt\n"
      "mkdir /mnt/jdk; mount --bind $home /mnt/jdk; exec /mnt/jdk/bin/java shop.Orders list 60000");
  in_runtime(
      "mkfifo ready; unshare -mpf --mount-proc --kill-child sh contained.sh >ready & outer=$!; "
      "trap 'kill -9 $outer' EXIT; read word <ready; " +
      record("-p $(pgrep -P $outer) -- sleep 2"));
  const auto found = whole(stacks());
  expect_stacks(found, in_list, to_work, 0.01);
}

TEST_P(OneJava, GetsAnOrdinaryUserLongerCopiesOfADeepStack) {
  const auto user = as_ordinary_user();
  if (user.empty()) GTEST_SKIP() << "needs root, and a kernel that lets others record";
  compile("shop");
  const auto found = stacks_of("-Xint shop.Orders deep 2000", user).with("descend");
  EXPECT_GT(percent(found.with(to_work + "shop.Orders.descend;.*Orders.list;"), found), 50)
      << found;
  expect_stacks(found, "descend", to_work + R"(|^\[cut: stack copy of)", 0.04);
}

TEST_P(OneJava, ShowsNoMethodTwiceWithAPerfMap) {
  compile("shop");
  const auto found = stacks_of(
      "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer "
      "shop.Orders list 1000");
  output_of("rm /tmp/perf-$(perfhost script -G -F pid | awk '{ print $1; exit }').map");
  expect_stacks(found, "Orders.checksum", to_work + "shop.Orders.list;shop.Orders.checksum;", 0.02);
  // The map's names have the types of the arguments.
  const auto by_map = found.with(R"(Orders[^;]*\()");
  EXPECT_EQ(by_map.with(R"(shop.Orders.([a-z]+);[^;]*Orders.\1\()").samples(), 0) << by_map;
  EXPECT_LE(percent(by_map, found), 1) << by_map;
}

TEST_P(OneJava, GivesNativeFramesAndOneNoteForAJvmThatItCannotRead) {
  compile("shop");
  const auto expect_note = [&](const std::string& command, const std::string& reason) {
    in_runtime(command + " shop.Orders list 500 2>err && chown $(id -u) perf.data");
    EXPECT_THAT(lines_of("grep 'no Java methods' err"), ElementsAre(HasSubstr(reason)));
    EXPECT_EQ(stacks().with("Orders").samples(), 0);
    expect_stacks(stacks(), "CompileBroker::invoke", "start_thread;");
  };
  in_runtime(
      "home=$(dirname $(readlink -f $(which java)))/..; mkdir -p jdk/lib/other; "
      "ln -s $home/conf jdk; ln -s $home/lib/* jdk/lib");
  const auto with_renamed = [&](const std::string& edits) {
    output_of("LC_ALL=C sed '" + edits + "' jdk/lib/server/libjvm.so >jdk/lib/other/libjvm.so");
    return record() + " -- java -XXaltjvm=$PWD/jdk/lib/other";
  };
  expect_note(with_renamed("s/_vm_major_v/_vm_other_v/g; s/_vm_minor_v/_vm_major_v/g"),
              "it is release 0, and only 17, 21 and 25 are known");
  expect_note(with_renamed("s/_segmap/_nosuch/g"), "its tables lack CodeHeap::_segmap");

  const auto user = as_ordinary_user();
  if (!part_needs(!user.empty(), "needs root, and a kernel that lets others record")) return;
  write("private.c",
        "#include <sys/prctl.h>\n"
        "__attribute__((constructor)) void hide(void) { prctl(PR_SET_DUMPABLE, 0); }");
  output_of("gcc -shared -fPIC private.c -o private.so; rm perf.data*");
  expect_note(user + record() + " -- env LD_PRELOAD=./private.so java", "only root may read");
}

INSTANTIATE_TEST_SUITE_P(Releases, OneJava, ::testing::Values("system"), RuntimeTest::name_of);

}  // namespace
}  // namespace perfhost::test

// Real uprobes on a program whose values are known, and kprobes on a simulated kernel.
#include <fmt/format.h>
#include <unistd.h>

#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::StartsWith;

constexpr auto source = "$SOURCE/tests/support/programs/probed.cpp";

// Probes are the machine's, so each test has a program and a group of its own.
class LiveProbe : public LiveSandbox {
 protected:
  void SetUp() override {
    LiveSandbox::SetUp();
    if (IsSkipped()) return;
    prefix = with_tracefs();
    if (prefix.empty() || run(prefix + "test -w /sys/kernel/tracing/uprobe_events").status != 0) {
      GTEST_SKIP() << "needs root, and uprobes";
    }
    probe = prefix + "perfhost probe ";
    use("probed");
  }

  void TearDown() override {
    if (probe.empty()) return;
    remove_probes();
    EXPECT_THAT(output_of(prefix + "cat /sys/kernel/tracing/uprobe_events"),
                Not(HasSubstr(group + "/")));
  }

  void use(const std::string& subject) const {
    output_of(fmt::format("rm -f {0}; cp $(which {1}) {0}", program, subject));
  }
  void remove_probes() const { run(probe + "-d '" + group + ":*'"); }
  std::string add(const std::string& words) const { return probe + "-x " + program + " " + words; }

  // The arguments of each hit in a run of the program.
  Lines hits(const std::string& words) const {
    output_of(fmt::format("{} && {}perfhost record -q -e '{}:*' ./{}", add(words), prefix, group,
                          program));
    remove_probes();
    return lines_of("perfhost script -F trace | sed -E 's/^ *\\([^)]*\\) */hit /'");
  }

  const std::string program = "p" + std::to_string(getpid());
  const std::string group = "probe_" + program;
  std::string prefix;
  std::string probe;
};

TEST_F(LiveProbe, ReadsArgumentsAndResults) {
  const auto middle_line =
      fmt::format("probed.cpp:$(grep -n 'The middle' {} | cut -d: -f1)", source);
  for (const std::string subject : {"probed", "probed-unoptimised"}) {
    use(subject);
    const Lines calls = {"hit value=-1 factor=10", "hit value=0 factor=10",
                         "hit value=1 factor=10"};
    EXPECT_EQ(hits("scale value factor"), calls) << subject;
    EXPECT_EQ(hits("'scale $params'"), calls) << subject;
    EXPECT_EQ(hits(middle_line + "' value factor'"), calls) << subject;
    EXPECT_THAT(hits("'scale%return got=$retval:s32'"),
                ElementsAre("hit got=-10", "hit got=0", "hit got=10"));
  }
}

TEST_F(LiveProbe, FollowsMembersElementsAndGlobals) {
  for (const std::string subject : {"probed", "probed-unoptimised"}) {
    use(subject);
    EXPECT_THAT(hits("'inspect item->sizes[1] item->high item->next->name:string rounds'"),
                ElementsAre("hit sizes=-2 high=17 name=\"second\" rounds=3"));
  }
  EXPECT_THAT(hits("'inspect item->sizes short=item->sizes[1]:s16'"),
              ElementsAre("hit sizes={1,-2,3} short=-2"));
  EXPECT_THAT(output_of("perfhost export -o a.jsonl && cat a.jsonl"), HasSubstr("[1,-2,3]"));
}

TEST_F(LiveProbe, FindsOffsetsAndLines) {
  use("probed-unoptimised");
  const auto offset = lines_of("perfhost probe -x " + program +
                               " -V scale:2 | sed -nE 's/.*<(scale.[0-9]+)>/\\1/p'");
  ASSERT_EQ(offset.size(), 1);
  for (const std::string& place :
       {offset[0], std::string("scale:2"), std::string("scale;sink=factor*")}) {
    EXPECT_THAT(hits("'" + place + " sink'"),
                ElementsAre("hit sink=-1", "hit sink=0", "hit sink=1"))
        << place;
  }
}

TEST_F(LiveProbe, FindsMethodsOverloadsAndTemplates) {
  use("probed-unoptimised");
  EXPECT_THAT(hits("'shop::Cart::add this->total'"),
              ElementsAre("hit total=0", "hit total=4", "hit total=9", "hit total=15"));
  EXPECT_THAT(hits("shop::keep number"), ElementsAre("hit number=3", "hit number=3"));
  EXPECT_EQ(hits("'keep<int>'").size(), 1);
}

TEST_F(LiveProbe, FindsEachInlinedCopy) {
  for (const std::string subject : {"probed", "probed-unoptimised"}) {
    use(subject);
    EXPECT_EQ(hits("folded").size(), 2) << subject;
    expect_failure(add("folded%return"), "always inlined");
  }
  use("probed");
  EXPECT_THAT(hits("folded amount"), ElementsAre("hit amount=11", "hit amount=22"));
}

TEST_F(LiveProbe, ReadsMarkers) {
  EXPECT_THAT(hits("'" + group + ":sale=%shop:sale'"),
              ElementsAre("hit arg1=-1 arg2=3", "hit arg1=0 arg2=3", "hit arg1=1 arg2=3"));
}

TEST_F(LiveProbe, RaisesASemaphoreOrWarnsThatItCannot) {
  write("guarded.c", R"(#define _SDT_HAS_SEMAPHORES 1
                        #include <sys/sdt.h>
                        volatile short app_tick_semaphore __attribute__((section(".probes")));
                        int main(int count) { if (app_tick_semaphore) DTRACE_PROBE1(app, tick, count); })");
  output_of("rm " + program + "; gcc -fuse-ld=bfd guarded.c -o " + program);
  EXPECT_THAT(hits(group + ":tick=%app:tick"), ElementsAre("hit arg1=1"));
  EXPECT_EQ(run(add("-D %app:tick")).err, "");
  if (run("gcc -fuse-ld=lld guarded.c -o " + program).status != 0)
    GTEST_SKIP() << "the rest needs lld";
  EXPECT_THAT(run(add("-D %app:tick")).err, HasSubstr("may never fire"));
}

TEST_F(LiveProbe, ReadsSplitDwarf) {
  output_of("rm " + program + "; g++ -O1 -g -gsplit-dwarf " + source + " -o " + program);
  EXPECT_THAT(hits("scale:2 value"), ElementsAre("hit value=-1", "hit value=0", "hit value=1"));
}

TEST_F(LiveProbe, AddsListsAndRemoves) {
  const auto listed = [&] { return lines_of(probe + "-l '" + group + ":*'"); };
  output_of(add("-n -a scale"));
  EXPECT_THAT(listed(), ElementsAre());
  output_of(add("-a 'scale value' -a inspect%return"));
  expect_failure(add("-a main -a scale"), "exists");
  output_of(add("-f scale"));
  EXPECT_THAT(listed(),
              ::testing::UnorderedElementsAre(
                  ContainsRegex(":scale .on scale@.*probed.cpp in .* with value.$"),
                  HasSubstr(":inspect__return (on inspect%return@"), HasSubstr(":scale_1 ")));
  output_of(probe + "-d '" + group + ":scale*'");
  EXPECT_THAT(listed(), ElementsAre(HasSubstr("inspect__return")));
  expect_failure(probe + "-d " + group + ":scale", "no probe matches");
}

TEST_F(LiveProbe, KeepsTheSignsOfBitFields) {
  write("bits.c", R"(struct bits { int a : 3; unsigned b : 3; signed char c : 1; short d : 9;
                                   long long e : 40; int f : 3; int g : 32; };
                     struct __attribute__((packed)) tight { int low : 30; int across : 5; };
                     void take(struct bits* p, struct tight* q) {}
                     int main(void) {
                       take(&(struct bits){-1, 7, -1, -256, -5000000000, 3, -2},
                            &(struct tight){1, -7});
                     })");
  for (const std::string version : {"4", "5"}) {
    output_of("rm " + program + "; gcc -gdwarf-" + version + " bits.c -o " + program);
    EXPECT_THAT(hits("'take p->a p->b p->c p->d p->e p->f p->g q->across raw=p->a:u32'"),
                ElementsAre("hit a=-1 b=7 c=-1 d=-256 e=-5000000000 f=3 g=-2 across=-7 raw=7"));
  }
  EXPECT_EQ(samples_by("a,e"), (Counts{{"-1|-5000000000", 1}}));
  const auto exported = output_of("perfhost export -o a.jsonl && cat a.jsonl");
  EXPECT_THAT(exported, ContainsRegex("\"d\": ?-256"));
  EXPECT_THAT(exported, Not(HasSubstr("__sign")));
}

TEST_F(LiveProbe, IsRefusedOnceItsProgramIsReplaced) {
  const auto stat = prefix + "perfhost stat -x, -e '" + group + ":*' ./" + program;
  const auto expect_three_calls = [&] { EXPECT_THAT(run(stat).err, StartsWith("3,")); };
  output_of(add("'scale value'"));
  output_of("touch " + program + "; ln " + program + " link");
  expect_three_calls();
  for (const std::string replace :
       {"cp $(which probed-unoptimised) ", "install $(which probed) "}) {
    output_of(replace + program);
    for (const std::string command : {"stat", "record", "trace"}) {
      expect_failure(fmt::format("{}perfhost {} -e {}:scale true", prefix, command, group),
                     "has been replaced");
    }
    output_of(prefix + "$(which sh) -c \"$(" + probe + "-l '" + group + ":*' | cut -d'`' -f2)\"");
    expect_three_calls();
  }
}

TEST_F(LiveProbe, OfAnotherToolIsRefusedOnceItsProgramIsReplaced) {
  output_of(add("-D scale") + " | " + prefix + "sh -c 'cat >>/sys/kernel/tracing/uprobe_events'");
  const auto stat = prefix + "perfhost stat -x, -e " + group + ":scale ./" + program;
  EXPECT_THAT(run(stat).err, StartsWith("3,"));
  use("probed");
  expect_failure(stat, "perfhost probe -d " + group + ":scale");
}

TEST_F(LiveProbe, AddsNothingIfTheKernelRefusesOne) {
  expect_failure(add("-a main -a 'scale %nothing'"), "the kernel refused");
  EXPECT_EQ(output_of(probe + "-l '" + group + ":*'"), "");
}

TEST_F(LiveProbe, ShowsEachMallocWithItsSizeAndBacktrace) {
  const std::string libc = "$(ldd $(which seq) | awk '/libc.so/ { print $3 }')";
  EXPECT_THAT(output_of("perfhost probe -x " + libc + " -D malloc"),
              StartsWith("p:probe_libc/malloc /"));
  if (run("perfhost probe -x " + libc + " -V malloc").status != 0)
    GTEST_SKIP() << "needs libc6-dbg";
  output_of(fmt::format("{} -x {} '{}:malloc=malloc bytes'", probe, libc, group));
  const auto record = prefix + "perfhost record -q --call-graph=dwarf -e " + group + ":malloc ";
  output_of(record + "seq 5");
  const auto calls = lines_of("perfhost script | awk -v RS= '{ gsub(/\\n/, \" \"); print }'");
  EXPECT_GT(calls.size(), 3);
  EXPECT_THAT(calls,
              ::testing::Each(ContainsRegex("bytes=(0x)?[0-9a-f]+ .*malloc.* [^ ]+ .[^ ]*/seq.$")));
  output_of(record + "./" + program);
  EXPECT_THAT(
      lines_of(
          "perfhost script | awk -v RS= '/bytes=(12345|0x3039)/ { gsub(/\\n/, \" \"); print }'"),
      ElementsAre(ContainsRegex("malloc.* main.* _start.0x[0-9a-f]+ [^ ]*$")));
}

class Probe : public Sandbox {
 protected:
  const std::string probe = "perfhost probe -x $(which probed) ";
};

TEST_F(Probe, ListsFunctionsMarkersLinesAndVariables) {
  EXPECT_THAT(lines_of(probe + "-F"),
              ::testing::IsSupersetOf({"main", "scale", "shop::Cart::add"}));
  EXPECT_THAT(lines_of(probe + "-F 's* & !shop*'"), ElementsAre("scale"));
  EXPECT_THAT(lines_of(probe + "-F '%*'"), ElementsAre("%shop:sale"));
  EXPECT_THAT(lines_of(probe + "-L scale"),
              ElementsAre(StartsWith("<scale@"), StartsWith("0 extern"), "1 sink = value;",
                          StartsWith("2 sink = factor;"), StartsWith("3 return"), HasSubstr("}")));
  EXPECT_THAT(
      lines_of(probe + "-V scale"),
      ElementsAre("Available variables at scale", "@<scale+0>", "int value", "long int factor"));
  EXPECT_THAT(lines_of(probe + "-V scale --externs"), Contains("int rounds"));
}

TEST_F(Probe, GivesANamedReturnProbePerfsSuffix) {
  for (const std::string name : {"done", "done__return"}) {
    EXPECT_THAT(output_of(probe + "-D mine:" + name + "=scale%return"),
                StartsWith("r:mine/done__return "));
  }
}

TEST_F(Probe, TakesOperatorsAsTheyAreListed) {
  write("cart.cpp", R"(struct Cart {
  void operator+=(int), operator+(int), operator++(), operator%(int), operator==(int), operator/(int);
  operator bool();
};
void Cart::operator+=(int) {}
void Cart::operator+(int) {}
void Cart::operator++() {}
void Cart::operator%(int) {}
void Cart::operator==(int) {}
void Cart::operator/(int) {}
Cart::operator bool() { return true; }
int main() {})");
  output_of("c++ -g -o cart cart.cpp");
  const auto defined = [&](const std::string& place) {
    return output_of("perfhost probe -x cart -D 'e=" + place + "'");
  };
  for (const auto& [name, code] : {std::pair{"+=", "pLEi"},
                                   {"+", "plEi"},
                                   {"++", "ppEv"},
                                   {"%", "rmEi"},
                                   {"==", "eqEi"},
                                   {"/", "dvEi"},
                                   {"\\ bool", "cvbEv"}}) {
    for (const std::string_view rest : {"", "%return", "+0 this"}) {
      EXPECT_EQ(defined(fmt::format("Cart::operator{}{}", name, rest)),
                defined(fmt::format("_ZN4Cart{}{}", code, rest)));
    }
  }
  EXPECT_THAT(output_of("perfhost probe -x cart -D Cart::operator+="), StartsWith("p:probe_cart/"));
}

TEST_F(Probe, DefinesWhatPerfDefines) {
  if (!has_perf()) GTEST_SKIP() << "needs perf";
  for (const std::string words :
       {"scale", "scale%return $retval", "scale value factor", "scale:2 value",
        "inspect item->next->name:string item->sizes[2]"}) {
    const auto options = " probe -x $(which probed) -D '" + words + "'";
    EXPECT_EQ(output_of("perfhost" + options),
              output_of((geteuid() == 0 ? "unshare -m perf" : "perf") + options));
  }
}

TEST_F(Probe, NamesTheCauseOfARefusal) {
  expect_failure(probe + "-D scael", "scale");
  expect_failure(probe + "-D scale+1", "inside the instruction");
  expect_failure(probe + "-D scale+9999", "ends before");
  expect_failure(probe + "-D probed.cpp:2", "no code starts");
  expect_failure(probe + "-D 'scale nothing'", "is not a variable");
  expect_failure(probe + "-D 'inspect item->nothing'", "has no member");
  expect_failure(probe + "-D 'scale%return value'", "$retval");
  expect_failure(probe + "-D 'a/b=scale'", "not a C identifier");
  expect_failure(probe + "-D %shop:nothing", "has no marker");
  expect_failure(fmt::format("perfhost probe -x {} -F", source), "not a readable ELF");
  expect_failure("strip -g -o bare $(which probed); perfhost probe -x bare -D 'scale value'",
                 "build it with -g");
}

TEST_F(Probe, GivesKernelProbesToTheKernelOrSaysThatItHasNone) {
  write("proc/kallsyms",
        "ffffffff81000000 T _text\nffffffff81000100 T vfs_read\nffffffff81000200 T vfs_write\n"
        "ffffffffc0000000 t ext4_sync\t[ext4]\n");
  write("tracing/events/enable", "0\n");
  const std::string simulated = "PROCFS_PATH=$PWD/proc TRACEFS_PATH=$PWD/tracing perfhost probe ";
  expect_failure(simulated + "vfs_read", "this kernel has no kprobes");
  write("tracing/kprobe_events", "");
  output_of(simulated + "-a 'vfs_read+4 size=%dx' -a 'vfs_write%return $retval'");
  output_of(simulated + "-m ext4 ext4_sync");
  EXPECT_THAT(content_lines(read("tracing/kprobe_events")),
              ElementsAre("p:probe/vfs_read vfs_read+4 size=%dx",
                          "r:probe/vfs_write__return vfs_write+0 $retval",
                          "p:probe/ext4_sync ext4:ext4_sync+0"));
  EXPECT_THAT(lines_of(simulated + "-l vfs_read"),
              ElementsAre("probe:vfs_read (on vfs_read+4 with size)"));
  EXPECT_THAT(lines_of(simulated + "-F 'vfs*'"), ElementsAre("vfs_read", "vfs_write"));
}

}  // namespace
}  // namespace perfhost::test

#include <nlohmann/json.hpp>

#include "support/sandbox.hpp"
#include "support/simulated_machine.hpp"

namespace perfhost::test {
namespace {

using nlohmann::json;

class EventSyntax : public Sandbox {
 protected:
  EventSyntax() {
    auto core = SimulatedMachine::zen_formats();
    core.insert({{"format/latency", "config1:0-15"},
                 {"format/range", "config2:4-7,60"},
                 {"events/cpu-cycles", "event=0x76"},
                 {"events/loads", "event=0xcd,umask=0x1,latency=3,period=1003"}});
    machine.add_pmu("cpu", 4, core);
    for (const int box : {0, 1}) {
      machine.add_pmu("uncore_imc_" + std::to_string(box), 20 + box,
                      {{"cpumask", "0"},
                       {"format/event", "config:0-7"},
                       {"format/chip", "config1:0-3"},
                       {"events/reads", "event=4"},
                       {"events/writes", "event=5,chip=?"}});
    }
    machine.add_pmu("uncore_imc_free_running_0", 30,
                    {{"cpumask", "0"}, {"format/event", "config:0-7"}});
    machine.write("tracing/events/syscalls/sys_enter_open/id", "77");
    machine.write("tracing/events/syscalls/sys_enter_openat/id", "78");
    machine.write("tracing/events/syscalls/enable", "0");
  }

  std::string command(const std::string& events) const {
    return environment + "perfhost list --resolve \"" + events + "\"";
  }
  json resolve(const std::string& events) const { return json::parse(output_of(command(events))); }

  // For each event, the values of these keys. Configs are in hexadecimal.
  Lines values(const std::string& events, const Lines& keys) const {
    Lines lines;
    for (const auto& event : resolve(events)) {
      std::ostringstream line;
      for (const auto& key : keys) {
        line << (key == keys.front() ? "" : " ")
             << (key.starts_with("config") ? std::hex : std::dec);
        event[key].is_string() ? line << event[key].get<std::string>()
                               : line << event[key].get<std::uint64_t>();
      }
      lines.push_back(line.str());
    }
    return lines;
  }

  // Type, config, what it excludes by the modifiers' letters, precision, leader and group name.
  Lines summaries(const std::string& events) const {
    Lines lines;
    for (const auto& event : resolve(events)) {
      std::string excluded;
      for (const auto& [letter, side] :
           {std::pair{'u', "user"}, {'k', "kernel"}, {'h', "hv"}, {'G', "guest"}, {'H', "host"}}) {
        if (event[std::string("exclude_") + side] == 1) excluded += letter;
      }
      std::ostringstream line;
      line << event["type"] << ' ' << event["config"] << ' ' << (excluded.empty() ? "-" : excluded)
           << ' ' << event["precise_ip"] << ' ' << event["leader"];
      if (!event["group_name"].is_null()) line << ' ' << event["group_name"].get<std::string>();
      lines.push_back(line.str());
    }
    return lines;
  }

  // `marked` has a '^' before the place of the mistake.
  void expect_mistake(std::string marked, const std::string& cause) const {
    const auto place = marked.find('^');
    const auto outcome = run(command(marked.erase(place, 1)));
    EXPECT_EQ(outcome.status, 129) << marked;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_THAT(outcome.err,
                ::testing::EndsWith("\n  " + marked + "\n  " + std::string(place, ' ') + "^\n"));
  }

  SimulatedMachine machine{folder};
  std::string environment = SimulatedMachine::environment;
};

TEST_F(EventSyntax, CombinesTheModifiersOfGroupsAndMembers) {
  EXPECT_THAT(summaries("{instructions:k,cycles:upp}"), ElementsAre("0 1 uh 0 0", "0 0 kh 2 0"));
  EXPECT_THAT(summaries("{faults:k,cache-references}:u,cycles:k"),
              ElementsAre("1 2 h 0 0", "0 2 kh 0 0", "0 0 uh 0 2"));
  EXPECT_THAT(
      summaries(
          "group1{syscalls:sys_enter_open:H,cycles:kppp},group2{cycles,1:3}:G,instructions:u"),
      ElementsAre("2 77 G 0 0 group1", "0 0 uh 3 0", "0 0 H 0 2 group2", "1 3 H 0 2",
                  "0 1 kh 0 4"));
  EXPECT_THAT(summaries("{cycles:u,instructions:kp}:p"), ElementsAre("0 0 kh 1 0", "0 1 uh 2 0"));
  EXPECT_THAT(summaries("{cycles,instructions}:G,{cycles:G,instructions:G},cycles"),
              ElementsAre("0 0 H 0 0", "0 1 H 0 0", "0 0 H 0 2", "0 1 H 0 2", "0 0 G 0 4"));
  EXPECT_THAT(summaries("{cycles:H,cs}:G"), ElementsAre("0 0 - 0 0", "1 3 H 0 0"));
}

TEST_F(EventSyntax, KnowsGenericRawAndNumberedEvents) {
  EXPECT_THAT(values("cpu-cycles, faults "
                     ",L1-dcache-load-misses,llc-stores,dTLB-miss,branch-loads,r1a8:u,rad,1:0x3",
                     {"name", "type", "config"}),
              ElementsAre("cpu-cycles 0 0", "faults 1 2", "L1-dcache-load-misses 3 10000",
                          "llc-stores 3 102", "dTLB-miss 3 10003", "branch-loads 3 5",
                          "r1a8:u 4 1a8", "rad 4 ad", "1:0x3 1 3"));
}

TEST_F(EventSyntax, ExpandsTracepointsAndPlacesBreakpoints) {
  EXPECT_THAT(
      values("sys*:*open*:u,syscalls:sys_enter_open/period=5/",
             {"name", "type", "config", "sample_period", "leader"}),
      ElementsAre("syscalls:sys_enter_open:u 2 4d 1 0", "syscalls:sys_enter_openat:u 2 4e 1 1",
                  "syscalls:sys_enter_open/period=5/ 2 4d 5 2"));
  EXPECT_THAT(values("mem:0x1000,mem:4096/2:w:u,mem:0x10:k,mem:0x20/8:rw/name=x/",
                     {"name", "type", "config1", "config2", "exclude_user"}),
              ElementsAre("mem:0x1000 5 1000 4 0", "mem:4096/2:w:u 5 1000 2 0",
                          "mem:0x10:k 5 10 4 1", "x 5 20 8 0"));
}

TEST_F(EventSyntax, PutsTermsIntoTheBitsOfTheFormat) {
  const Lines keys = {"config", "config1", "config2", "sample_period"};
  EXPECT_THAT(values("cpu/event=0x1c2,umask=3,edge,inv=0,range=0x1f/", keys),
              ElementsAre("1000403c2 0 10000000000000f0 0"));
  EXPECT_THAT(values("cpu/umask=1,config=0x3c,config1=7,period=9/,cpu/r1a8/,cpu//", keys),
              ElementsAre("13c 7 0 9", "1a8 0 0 0", "0 0 0 0"));
  EXPECT_THAT(
      values("LOADS,cpu/latency=30,loads/,loads/umask=2/,cpu/event=loads/,cpu/cycles/", keys),
      ElementsAre("1cd 3 0 1003", "1cd 1e 0 1003", "2cd 3 0 1003", "1cd 3 0 1003", "76 0 0 0"));
  EXPECT_THAT(values("cpu/event=1,name='a,b:c/d'/k,cycles/freq=99/u", {"name", "exclude_user"}),
              ElementsAre("a,b:c/d 1", "cycles/freq=99/u 0"));
}

TEST_F(EventSyntax, ReachesEveryBoxOfAnUncorePmu) {
  for (const auto* events :
       {"reads", "imc/reads/", "uncore_imc/event=4/", "uncore_imc_?/event=4/", "uncore_i/reads/"}) {
    EXPECT_THAT(values(events, {"type", "config"}), ElementsAre("20 4", "21 4")) << events;
  }
  EXPECT_THAT(values("imc_1/writes,chip=2/", {"type", "config1"}), ElementsAre("21 2"));
  EXPECT_THAT(values("{reads,imc/event=9/}", {"type", "config", "leader"}),
              ElementsAre("20 4 0", "20 9 0", "21 4 2", "21 9 2"));
}

TEST_F(EventSyntax, GivesEachKindOfCoreItsOwnEventsAndGroups) {
  std::filesystem::remove_all(folder / "sys/bus/event_source/devices/cpu");
  auto files = SimulatedMachine::skylake_formats();
  files["cpus"] = "0";
  machine.add_pmu("cpu_core", 4, files);
  machine.add_pmu("cpu_atom", 8, files);
  environment += "PERF_CPUID=GenuineIntel-6-97-2 ";
  EXPECT_THAT(values("{cycles:u,cs,r3c}", {"name", "type", "config", "leader"}),
              ElementsAre("cpu_core/cycles/u 0 400000000 0", "cs 1 3 0", "cpu_core/r3c/ 4 3c 0",
                          "cpu_atom/cycles/u 0 800000000 3", "cpu_atom/r3c/ 8 3c 3"));
  EXPECT_THAT(
      values("cpu_atom/LLC-loads/,inst_retired.any_p,topdown.slots", {"name", "type", "config"}),
      ElementsAre("cpu_atom/LLC-loads/ 3 800000002", "cpu_core/inst_retired.any_p/ 4 c0",
                  "cpu_atom/inst_retired.any_p/ 8 c0", "cpu_core/topdown.slots/ 4 400"));
}

TEST_F(EventSyntax, PointsAtMistakes) {
  expect_mistake("cs,^cycels", "Did you mean: cycles");
  expect_mistake("cpu/^event/", "needs a value");
  expect_mistake("cpu/event=^0x1000/", "at most 4095");
  expect_mistake("cpu/event=^1x/", "expected a number");
  expect_mistake("cpu/event=^''/", "expected a value");
  expect_mistake("cpu/^evnet=1/", "Did you mean: event");
  expect_mistake("cpu/^laods/", "Did you mean: loads");
  expect_mistake("cpu^/event=1", "no '/' closes this");
  expect_mistake("^cpv/event=1/", "Did you mean: cpu");
  expect_mistake("imc/^writes/", "needs a value for 'chip'");
  expect_mistake("cycles/^umask=1/", "unknown term");
  expect_mistake("cycles/call-graph=^x/", "fp, dwarf");
  expect_mistake("cycles:u^z", "unknown modifier");
  expect_mistake("cycles:u^u", "repeated");
  expect_mistake("{cycles:pp}:p^p", "at most three");
  expect_mistake("^{cycles,cs", "no '}' closes this");
  expect_mistake("{cs,^{cycles}}", "cannot hold a group");
  expect_mistake("cycles^}", "expected a comma");
  expect_mistake("cycles,^", "expected an event");
  expect_mistake("^iTLB-stores", "has no store events");
  expect_mistake("mem:0x10:^rx", "x cannot be combined");
  expect_mistake("^syscalls:sys_enter_opne", "Did you mean: syscalls:sys_enter_open");
  environment += "TRACEFS_PATH=/nonexistent ";
  expect_mistake("^sched:sched_switch", "tracefs is not mounted");
}

TEST_F(EventSyntax, ResolvesAnyCpusEventsFromItsIdAlone) {
  const Lines keys = {"config", "config1", "sample_period"};
  environment = "PERF_CPUID=GenuineIntel-6-55-4 ";
  EXPECT_THAT(values("CYCLE_ACTIVITY.STALLS_TOTAL,mem_trans_retired.load_latency_gt_32", keys),
              ElementsAre("40004a3 0 2000003", "1cd 20 100007"));
  environment = "PERF_CPUID=AuthenticAMD-25-1-1 ";
  EXPECT_THAT(values("op_cache_hit_miss.op_cache_miss", keys), ElementsAre("20000048f 0 0"));
  environment = "PERF_CPUID=004e1202 ";
  EXPECT_THAT(values("pm_run_inst_cmpl", keys), ElementsAre("400fa 0 0"));
  environment = "PERF_CPUID=0x413fd0c1 ";
  EXPECT_THAT(values("l1d_cache_refill", keys), ElementsAre("3 0 0"));
  expect_mistake("^pm_run_inst_cmpl", "unknown event");
}

}  // namespace
}  // namespace perfhost::test

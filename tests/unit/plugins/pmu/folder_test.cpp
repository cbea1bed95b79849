#include <cstdlib>

#include "pmu_plugin.hpp"

namespace perfhost::test {
namespace {

using ::testing::AllOf;
using ::testing::IsEmpty;
using ::testing::Key;

constexpr auto one_event = R"([{"EventName": "A", "EventCode": "1"}])";

class Folder : public PmuPlugins {
 protected:
  Folder() { write("tables/mapfile.csv", "Acme-1-1,v1,one,core\n"); }

  Description read_tables(const std::string& cpu_id = "Acme-1-1-0") const {
    return describe(bundled("folder"), cpu_id, "tables");
  }

  Description with_objects(const std::string& objects) const {
    write("tables/one/virtual-memory.json", "[" + objects + "]");
    return read_tables();
  }

  // The build must give the message that --plugin FOLDER gives.
  void expect_refused(const std::string& message) const {
    const auto error = read_tables().error;
    EXPECT_THAT(error, HasSubstr(message));
    expect_failure("perfhost-pmu-tables source \"$(realpath tables)\" out.c --name x", error);
  }
};

TEST_F(Folder, FieldsBecomeTerms) {
  const std::map<std::string, std::string> cases{
      {R"("EventCode": "0XB7, 0xBB", "MSRIndex": "0x1a6,0x1a7", "MSRValue": "0x3FBC000491")",
       "event=0xb7,offcore_rsp=0x3fbc000491"},
      {R"("EventCode": "0xc6", "MSRIndex": "0x3F7", "MSRValue": "0x11")",
       "event=0xc6,frontend=0x11"},
      {R"("EventCode": "0xb", "MSRIndex": "0x00", "MSRValue": "0", "UMask": "0", "Invert": "")",
       "event=0xb"},
      {R"("EventCode": "3", "ExtSel": "1", "CounterMask": "10", "Invert": "1", "EdgeDetect": "1",
          "AnyThread": "1")",
       "event=0x103,cmask=0xa,inv=0x1,edge=0x1,any=0x1"},
      {R"("EventCode": 192, "UMask": 1, "Invert": true, "SampleAfterValue": 2e6, "Unit": null)",
       "event=0xc0,umask=0x1,inv=0x1,period=2000000"},
      {R"("EventCode": "1", "PortMask": "0x01", "FCMask": "0x07", "Filter": "a=1, b=0x2")",
       "event=0x1,ch_mask=0x1,fc_mask=0x7,a=1,b=0x2"},
      {R"("EventCode": "1", "RdWrMask": "2", "EnAllCores": "1", "EnAllSlices": "1",
          "SliceId": "3", "ThreadMask": "3")",
       "event=0x1,rdwrmask=0x2,enallcores=0x1,enallslices=0x1,sliceid=0x3,threadmask=0x3"},
      {R"("ConfigCode": "0x8000000000000001")", "config=0x8000000000000001"},
      {R"("EventidCode": "0x1", "NodeType": "0x5")", "eventid=0x1,type=0x5"}};
  for (const auto& [fields, terms] : cases) {
    EXPECT_EQ(with_objects(R"({"EventName": "A", )" + fields + "}").terms("a"), terms);
  }
}

TEST_F(Folder, FixedCountersGetTheCodesThatLinuxTakes) {
  const auto cpu = with_objects(R"(
      {"EventName": "INST_RETIRED.ANY", "UMask": "0x1"},
      {"EventName": "CPU_CLK_UNHALTED.THREAD_ANY", "UMask": "0x2", "AnyThread": "1"},
      {"EventName": "CPU_CLK_UNHALTED.REF", "EventCode": "0xA"},
      {"EventName": "CPU_CLK_UNHALTED.CORE", "EventCode": "0x76"})");
  EXPECT_EQ(cpu.terms("inst_retired.any"), "event=0xc0,period=2000003");
  EXPECT_EQ(cpu.terms("cpu_clk_unhalted.thread_any"), "event=0x3c,any=0x1,period=2000003");
  EXPECT_EQ(cpu.terms("cpu_clk_unhalted.ref"), "event=0x0,umask=0x3,period=2000003");
  EXPECT_EQ(cpu.terms("cpu_clk_unhalted.core"), "event=0x76");
}

TEST_F(Folder, UnitsBecomeTheNamesInSysfs) {
  const std::map<std::string, std::string> cases{{"core", ""},
                                                 {"cpu_atom", "cpu_atom/"},
                                                 {"iMC", "uncore_imc/"},
                                                 {"CBO", "uncore_cbox/"},
                                                 {"L3PMC", "amd_l3/"},
                                                 {"hv_24x7", "hv_24x7/"},
                                                 {"hisi_sccl,ddrc", "hisi_sccl,ddrc/"}};
  for (const auto& [unit, prefix] : cases) {
    const auto cpu = with_objects(R"({"EventName": "A", "EventCode": 1, "Unit": ")" + unit + "\"}");
    EXPECT_THAT(cpu.events, ElementsAre(Key(prefix + "a")));
  }
}

TEST_F(Folder, OneObjectMayBeAnEventAndAMetric) {
  write("tables/one/metricgroups.json", R"({"Power": "About power"})");
  const auto cpu = with_objects(R"(
      {"Unit": "iMC", "CountersNumFixed": "1", "CountersNumGeneric": "4"},
      {"EventName": "A", "Unit": "iMC", "PerPkg": "1", "Deprecated": "1", "ScaleUnit": "1e3per_k",
       "BriefDescription": "Short", "PublicDescription": "Long", "MetricName": "B",
       "MetricExpr": "A / 2", "MetricGroup": "X;Y", "MetricConstraint": "NO_GROUP_EVENTS"})");
  EXPECT_EQ(cpu.events.at("uncore_imc/a"),
            (Described{PERFHOST_EVENT_PER_PACKAGE | PERFHOST_EVENT_DEPRECATED, "event=0x0",
                       "virtual memory", "Short", "Long", "per_k", 1000}));
  EXPECT_EQ(cpu.metrics.at("B"),
            (Described{PERFHOST_METRIC_UNGROUPED, "A / 2", "X;Y", "Short", "Long", "per_k", 1000}));
}

TEST_F(Folder, AModelOverridesTheStandardEntriesThatItNames) {
  write("tables/common.json", R"([
      {"EventName": "A", "EventCode": "1", "UMask": "2", "BriefDescription": "Standard"},
      {"EventName": "UNNAMED", "EventCode": "2"},
      {"MetricName": "m", "MetricExpr": "a", "ScaleUnit": "100%"}])");
  const auto cpu = with_objects(R"({"ArchStdEvent": "a", "UMask": "4"},
                                   {"ArchStdEvent": "M", "MetricExpr": "2 * a"})");
  EXPECT_THAT(cpu.events, ElementsAre(Key("a")));
  EXPECT_EQ(cpu.terms("a"), "event=0x1,umask=0x4");
  EXPECT_EQ(cpu.events.at("a").summary, "Standard");
  EXPECT_EQ(cpu.metrics.at("m"), (Described{.definition = "2 * a", .unit = "%", .scale = 100}));
}

TEST_F(Folder, OnlyTheMatchingModelIsRead) {
  write("tables/mapfile.csv",
        "Acme-1-2,v1,broken,core\nAcme-1-1,v1,one,core\nAcme-1-1,v1,vendor/more,uncore\n"
        "Acme-1-.*,v1,broken,core\n");
  write("tables/broken/a.json", "[");
  write("tables/one/a.json", one_event);
  write("tables/vendor/more/b.json", R"([{"EventName": "B", "EventCode": "2"}])");
  EXPECT_THAT(read_tables().events, ElementsAre(Key("a"), Key("b")));
  EXPECT_THAT(read_tables("Acme-1-2-0").error, HasSubstr("broken/a.json"));
  EXPECT_EQ(read_tables("Other-1-1-0"), Description());
}

TEST_F(Folder, SystemEventsNeedADeviceWithTheirIdentifier) {
  write("tables/one/a.json", one_event);
  write("tables/vendor/chip/sys/mesh.json", R"([
      {"EventName": "new", "EventidCode": "1", "Unit": "arm_cmn", "Compat": "(434|436).*"},
      {"EventName": "old", "EventidCode": "2", "Unit": "arm_cmn", "Compat": "43"},
      {"EventName": "other", "EventCode": "3", "Unit": "imx8_ddr", "Compat": "43602"},
      {"MetricName": "m", "MetricExpr": "old", "Unit": "arm_cmn", "Compat": "43"}])");
  write("sysfs/bus/event_source/devices/arm_cmn_0/identifier", "43602\n");
  setenv("SYSFS_PATH", (folder / "sysfs").c_str(), 1);
  const auto cpu = read_tables();
  unsetenv("SYSFS_PATH");
  EXPECT_THAT(cpu.events, ElementsAre(Key("a"), Key("arm_cmn/new")));
  EXPECT_THAT(cpu.metrics, IsEmpty());
}

TEST_F(Folder, FilesReadAlikeHoweverTheyWereSaved) {
  write("tables/one/a.json", "\xef\xbb\xbf[\r\n{\"EventName\": \"A\",\r\n\"EventCode\": 1}]\r\n");
  write("tables/one/._a.json", "left by macOS");
  for (const auto* map :
       {"Acme-1-1,v1,one,core", "\ufeffAcme-1-1,v1,one,core\r\n",
        "Family-model,Version,Filename,EventType\r\rAcme-1-1,v1,one,core\r",
        "# A \"comment\n\n,,,\n Acme-1-1 , v1 , one/ \n", R"("Acme-1{1,2}-1","v1","one","core")",
        "Acme-1-1;v1;one;core;;\n", "sep=;\r\nAcme-1{1,2}-1;v1;one;core;\r\n",
        "sep=|\nAcme-1-1|v1|one|core", "Acme-1{1,2}-1\tv1\tone\tcore",
        "Our CPUs,,,\n,,,\nFamily-model,Version,Filename,\nAcme-1-1,v1,one,\n",
        "Filename,,MIDR\none,,Acme-1-1\n", "Acme\\.?-1-1\tv1\tone\tcore\n"}) {
    write("tables/mapfile.csv", map);
    const auto cpu = read_tables();
    EXPECT_EQ(cpu.terms("a"), "event=0x1") << map << cpu.error;
  }
}

TEST_F(Folder, ABadEntryIsRefusedWithItsFileNameAndCause) {
  write("tables/common.json", R"([{"EventName": "CPU_CYCLES", "EventCode": "0x11"}])");
  const std::map<std::string, std::string> cases{
      {"{\"EventName\": \"A\",\n\n}", "parse error at line 3"},
      {R"({"EventName": "A", "EventCode": 1}, {"EventCode": 2})", "entry 2: it has no EventName"},
      {R"("A")", "entry 1: it is not a JSON object"},
      {R"({"EventName": "A"})", "A: it has no EventCode"},
      {R"({"EventName": "A B", "EventCode": 1})", "A B: an event's name cannot hold a blank"},
      {R"({"EventName": "A", "EventCode": "c0"})", "A: EventCode is 'c0', which is not a whole"},
      {R"({"EventName": "A", "EventCode": "1, x"})", "A: EventCode is 'x'"},
      {R"({"EventName": "A", "EventCode": -1})", "A: EventCode is '-1'"},
      {R"({"EventName": "A", "EventCode": [1]})", "A: EventCode is an array"},
      {R"({"EventName": "A", "ConfigCode": "0x10000000000000000"})", "A: ConfigCode is '0x1000"},
      {R"({"EventName": "A", "EventCode": 1, "SampleAfterValue": "100,003"})",
       "A: SampleAfterValue is '100,003'"},
      {R"({"EventName": "A", "EventCode": 1, "Umask": 1})", "A: the field Umask is spelled UMask"},
      {R"({"EventName": "A", "EventCode": 1, "MSRIndex": 5})", "A: MSRIndex 0x5 is none of"},
      {R"({"EventName": "A", "EventCode": 1, "MSRValue": 5})", "A: it has an MSRValue but no"},
      {R"({"EventName": "A", "EventCode": 1, "Filter": "a/b"})", "A: Filter is 'a/b'"},
      {R"({"EventName": "A", "EventCode": 1, "ScaleUnit": "MiB"})", "A: ScaleUnit is 'MiB'"},
      {R"({"EventName": "A", "EventCode": 1, "Compat": "["})", "A: bad pattern '['"},
      {R"({"EventName": "A", "EventCode": 1}, {"EventName": "a", "EventCode": 2})",
       "a: a duplicate name"},
      {R"({"MetricName": "m"})", "m: it has no MetricExpr"},
      {R"({"ArchStdEvent": "CPU_CYCLE"})",
       "CPU_CYCLE: among the JSON files beside mapfile.csv, unknown ArchStdEvent 'CPU_CYCLE'. "
       "Did you mean: cpu_cycles?"}};
  for (const auto& [objects, message] : cases) {
    write("tables/one/a.json", "[" + objects + "]");
    expect_refused("tables/one/a.json: " + message);
  }
}

TEST_F(Folder, ABadMapIsRefusedWithItsLine) {
  write("tables/one/a.json", one_event);
  write("tables/empty/notes.txt", "");
  const std::map<std::string, std::string> cases{
      {"\nAcme-(1,v1,one,core", "mapfile.csv: line 2: bad pattern 'Acme-(1'"},
      {"Acme-1-1,v1,two,core", "mapfile.csv: line 1: there is no folder 'two'"},
      {"Acme-1-1,v1,../tables,core", "mapfile.csv: line 1: '../tables' is not within"},
      {"Acme-1-1 v1 one core", "mapfile.csv: line 1: a row is PATTERN,VERSION,FOLDER,TYPE"},
      {"Version,Filename\nv1,one", "line 1: the header has no column Family-model"},
      {"Family-model,Version,Filename,EventType\n", "mapfile.csv: it names no CPU"},
      {"Acme-1-1,v1,empty,core", "tables/empty: it has no event or metric"}};
  for (const auto& [map, message] : cases) {
    write("tables/mapfile.csv", map);
    expect_refused(message);
  }
  output_of("rm tables/mapfile.csv");
  expect_refused("tables has no mapfile.csv");
}

TEST_F(Folder, WhatIsNoTableIsRefused) {
  write("tables/one/a.json", R"({"Events": []})");
  expect_refused("a.json: a table is a JSON array");
  write("tables/one/a.json", std::string(200'000, '[') + std::string(200'000, ']'));
  expect_refused("a.json: entry 1: it is not a JSON object");
  output_of("truncate -s 20M tables/one/a.json tables/one/b.json");
  EXPECT_THAT(read_tables().error, AllOf(HasSubstr("tables/one: "), HasSubstr("limit of 32 MiB")));
}

}  // namespace
}  // namespace perfhost::test

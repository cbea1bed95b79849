#include "abi/sample_layout.hpp"
#include "support/sandbox.hpp"
#include "system/machine.hpp"
#include "system/mounts.hpp"
#include "system/processes.hpp"

namespace perfhost::kernel {
namespace {

using test::ElementsAre;

TEST(CpuList, ParsesRangesAndRefusesNonsense) {
  EXPECT_THAT(parse_cpu_list("4,0-2,1"), ElementsAre(0, 1, 2, 4));
  for (const auto* list : {"", "a", "1-", "-1", "3-1", "0,,1", "0-99999999"}) {
    EXPECT_THROW(parse_cpu_list(list), std::runtime_error) << list;
  }
}

using SimulatedMachine = test::Sandbox;

TEST_F(SimulatedMachine, HasTheQuotaOfItsTightestCgroup) {
  const Machine machine{folder / "proc", folder / "sys"};
  const auto root = folder.string();
  write("proc/mounts", "none " + root + "/two cgroup2 rw 0 0\nnone " + root +
                           "/set cgroup rw,cpuset 0 0\nnone " + root +
                           "/one cgroup rw,cpu,cpuacct 0 0\n");
  write("proc/self/cgroup", "0::/a/b\n");
  write("two/a/b/cpu.max", "max 100000\n");
  EXPECT_EQ(cpu_quota(machine), std::nullopt);
  write("two/a/cpu.max", "250000 100000\n");
  write("two/cpu.max", "800000 100000\n");
  EXPECT_EQ(cpu_quota(machine), 3);

  write("proc/self/cgroup", "3:cpuset:/other\n2:cpu,cpuacct:/docker/out-of-sight\n");
  write("one/cpu.cfs_period_us", "100000\n");
  write("one/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cpu_quota(machine), std::nullopt);
  write("one/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(cpu_quota(machine), 1);
}

TEST_F(SimulatedMachine, ShowsItsCpusModulesAndMappings) {
  write("sys/devices/system/cpu/online", "0,2-3\n");
  write("sys/devices/system/cpu/present", "0-7\n");
  write("proc/modules",
        "late 4096 0 - Live 0xffffffffc0002000 (O)\n"
        "early 8192 2 a,b, Live 0xffffffffc0000000\n");
  write("proc/7/maps",
        "1000-3000 r-xp 00002000 fe:01 42      /opt/my program\n"
        "5000-6000 rwxp 00000000 00:00 0 \n");
  const Machine machine{folder / "proc", folder / "sys"};

  EXPECT_THAT(machine.online_cpus(), ElementsAre(0, 2, 3));
  EXPECT_EQ(machine.cpu_count(), 8);
  const auto modules = machine.modules();
  ASSERT_EQ(modules.size(), 2);
  EXPECT_EQ(std::tie(modules[0].name, modules[0].start, modules[0].size),
            std::tuple("early", 0xffffffffc0000000, 8192));
  std::vector<std::tuple<std::string, std::uint64_t, std::uint64_t, std::uint64_t>> mappings;
  for_each_mapping(machine, 7, 7, [&](const MappingRecord& each) {
    mappings.emplace_back(each.path, each.length, each.file_offset, each.inode.number);
  });
  EXPECT_THAT(mappings, ElementsAre(std::tuple("/opt/my program", 0x2000, 0x2000, 42),
                                    std::tuple("//anon", 0x1000, 0, 0)));
}

TEST(SampleLayout, FindsEveryField) {
  perf_event_attr attributes{};
  attributes.sample_type = (PERF_SAMPLE_MAX - 1) & ~PERF_SAMPLE_WEIGHT;
  attributes.read_format =
      PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_LOST | PERF_FORMAT_TOTAL_TIME_RUNNING;
  attributes.branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX;
  attributes.sample_regs_user = 0b101;
  attributes.sample_regs_intr = 0b1;
  ByteWriter body;
  body.u64(1).u64(2).u32(3).u32(4).u64(5).u64(6).u64(1).u64(8).u32(9).u32(0).u64(10);
  body.u64(2).u64(99).u64(11).u64(12).u64(0).u64(13).u64(14).u64(0);  // Two counters.
  body.u64(2).u64(15).u64(16);                                        // The call chain.
  body.u32(4).append("raw!");
  body.u64(1).u64(99).u64(17).u64(18).u64(19);  // One branch, after the hardware's index.
  body.u64(PERF_SAMPLE_REGS_ABI_64).u64(20).u64(21);
  body.u64(8).append("stackXXX").u64(5);
  body.u64(22).u64(23).u64(24).u64(PERF_SAMPLE_REGS_ABI_64).u64(25);
  body.u64(26).u64(27).u64(28).u64(29).u64(8).append("auxdata!");
  const auto bytes = make_record(PERF_RECORD_SAMPLE, 0, body.bytes());
  const Record record(bytes.data(), ByteOrder::native);
  const SampleLayout layout(attributes);

  const auto head = layout.head(record);
  EXPECT_EQ(std::tie(head.ip, head.pid, head.tid, head.time, head.address, head.cpu, head.period),
            std::tuple(2, 3, 4, 5, 6, 9, 10));
  const auto tail = layout.tail(record);
  ASSERT_EQ(tail.counters.size(), 2);
  EXPECT_EQ(
      std::tuple(tail.counters[1].value, tail.counters[1].id, tail.call_chain[1], tail.branches[1],
                 tail.user_registers.values[1], tail.interrupt_registers.values[0]),
      std::tuple(13, 14, 16, 18, 21, 25));
  EXPECT_EQ(std::tie(tail.raw, tail.user_stack, tail.aux), std::tuple("raw!", "stack", "auxdata!"));
  EXPECT_EQ(std::tie(tail.weight, tail.data_source, tail.transaction, tail.physical_address,
                     tail.cgroup, tail.data_page_size, tail.code_page_size),
            std::tuple(22, 23, 24, 26, 27, 28, 29));

  const auto cut = make_record(PERF_RECORD_SAMPLE, 0, body.bytes().substr(0, 200));
  EXPECT_THROW(layout.tail({cut.data(), ByteOrder::native}), MalformedData);
}

}  // namespace
}  // namespace perfhost::kernel

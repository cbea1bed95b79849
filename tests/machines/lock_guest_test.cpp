// The kernel's locks, on the whole system.
#include "commands/lock/lock_table.hpp"
#include "guest.hpp"

namespace perfhost::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::StartsWith;

class AnyGuestLocks : public Guest {
 protected:
  std::vector<LockRow> rows(const std::string& options) const {
    return lock_rows(output_of(lock_contention + options));
  }

  Lines column(const std::string& options, const std::string& name) const {
    Lines cells;
    for (const auto& row : rows(options)) cells.push_back(row.at(name));
    return cells;
  }

  // The count and nanoseconds of the waits for one lock, from the text of its tracepoints.
  std::pair<double, double> traced_waits(const std::string& address) const {
    std::map<int, double> begun;
    std::pair<double, double> all;
    for (const auto& line :
         lines_of("perfhost lock script --ns -F tid,time,event,trace | grep ' " + address + " '")) {
      int tid = 0;
      double seconds = 0;
      std::istringstream(line) >> tid >> seconds;
      if (line.find("contention_begin") != line.npos) {
        begun.emplace(tid, seconds);  // A mutex may begin more than once.
      } else if (const auto start = begun.extract(tid)) {
        all = {all.first + 1, all.second + 1e9 * (seconds - start.mapped())};
      }
    }
    return all;
  }
};

TEST_F(AnyGuestLocks, HaveTheirNamesCallersAndTimes) {
  if (!is_linux_at_least(5, 19)) {
    expect_failure("perfhost lock record --all-kernel true", "lock:contention_begin");
    EXPECT_THAT(output_of("perfhost lock contention true"), HasSubstr("No thread waited"));
    return;
  }
  output_of("perfhost lock record -q -a --all-kernel --all-cgroups kernel-contender");
  const auto named = rows("-l -L cgroup_mutex");
  ASSERT_EQ(named.size(), 1) << output_of("perfhost lock contention -l -E 9");
  EXPECT_EQ(named[0].at("type"), "mutex");
  EXPECT_THAT(named[0].at("caller"), StartsWith("cgroup_kn_lock_live+0x"));
  EXPECT_THAT(output_of("grep ' cgroup_mutex$' /proc/kallsyms"),
              StartsWith(named[0].at("address").substr(2)));
  const auto [count, total] = traced_waits(named[0].at("address"));
  EXPECT_EQ(named[0].number("contended"), count);
  EXPECT_NEAR(named[0].number("wait_total_ns"), total, total / 1000);

  const auto callers = column("-Y mutex,rwsem --save waits.data", "caller");
  EXPECT_THAT(callers, Contains(named[0].at("caller")));
  EXPECT_EQ(column("-i waits.data", "caller"), callers);
  EXPECT_THAT(column("-G / --lock-cgroup", "cgroup"), ElementsAre("/"));
  EXPECT_THAT(output_of("perfhost lock report -c"), HasSubstr("cgroup_mutex"));
}

TEST_F(AnyGuestLocks, AreMeasuredByOneCommandAsInPerf) {
  const std::string command = "perfhost lock con -abt --format csv kernel-contender";
  if (!is_linux_at_least(5, 19)) return expect_failure(command, "lock:contention_begin");
  EXPECT_THAT(output_of(command),
              AllOf(HasSubstr(",kernel-contende\n"), Not(HasSubstr("perfhost"))));
  EXPECT_EQ(output_of("ls"), "");
}

}  // namespace
}  // namespace perfhost::test

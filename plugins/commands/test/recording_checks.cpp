// Checks that run `record` on a workload, and read the file with the installed plugins.
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <perfhost/analysis.hpp>
#include <set>

#include "checks.hpp"
#include "engine/unwind/architecture.hpp"
#include "recorded.hpp"
#include "system/sysfs.hpp"
#include "workloads.hpp"

namespace perfhost::self_test {
namespace {

constexpr auto both_names = "--comms=first,second";

std::string record_rows(Trial& trial) {
  require_symbols();
  return trial.measure({"record", "-N", "-c", "1", "--call-graph", "fp"}, "rows");
}

// As CSV, without the event. The options undo what a perfconfig file may say.
Words rows_of(const Trial& trial, const std::string& path, const Words& options) {
  Words command = {"report", "-i", path, "--format=csv", "--no-children", "--percent-limit=0"};
  command.insert(command.end(), options.begin(), options.end());
  auto rows = trial.run(command);
  if (!rows.empty()) rows.erase(rows.begin());
  for (auto& row : rows) row.erase(0, row.find(',') + 1);
  return rows;
}

// As the kernel lists it, whatever SYSFS_PATH says.
std::tuple<int, int, int> place_of(int cpu) {
  const auto folder = fmt::format("/sys/devices/system/cpu/cpu{}/", cpu);
  const auto socket = kernel::number_in(folder + "topology/physical_package_id");
  const auto core = kernel::number_in(folder + "topology/core_id");
  if (!socket || !core) throw Skip("sysfs has no " + folder + "topology");
  int node = -1;
  for (const auto& name : kernel::names_in(folder)) {
    if (name.starts_with("node")) node = parse_number<int>(name.substr(4));
  }
  return {static_cast<int>(*socket), static_cast<int>(*core), node};
}

// This process has loaded the same file as the workload.
std::string loaded_code(std::string_view function, std::uint64_t offset, std::size_t length) {
  const auto* start = reinterpret_cast<const unsigned char*>(
      function == "self_test_store" ? self_test_store : self_test_load);
  return fmt::format("{:02x}", fmt::join(start + offset, start + offset + length, " "));
}

void check_instructions(const Trial& trial, const std::string& path) {
  const auto all = trial.run({"script", "-i", path, both_names, "-G", "-F", "ip,sym,symoff,insn"});
  const std::set<std::string> lines(all.begin(), all.end());
  trial.expect_equal("distinct instructions", lines.size(), 2);
  for (const auto& line : lines) {
    const auto words = split_list(line);  // ADDRESS FUNCTION+0xOFFSET insn: BYTE...
    trial.expect(words.size() > 3, "script prints an instruction");
    const auto plus = words[1].find('+');
    trial.expect_equal(
        "the instruction at " + words[1],
        fmt::to_string(fmt::join(words.begin() + 3, words.end(), " ")),
        loaded_code(words[1].substr(0, plus), std::stoul(words[1].substr(plus + 1), nullptr, 16),
                    words.size() - 3));
  }
}

}  // namespace

void check_filtering(Trial& trial) {
  const auto path = record_rows(trial);
  const auto rows = [&](Words filters) {
    filters.insert(filters.end(), {"-s", "comm,sym", "-F", "sample,comm,sym"});
    auto kept = rows_of(trial, path, filters);
    std::ranges::sort(kept);
    return kept;
  };
  trial.expect_equal("by thread", rows({"--comms=second"}),
                     {"25,second,self_test_load", "5,second,self_test_store"});
  trial.expect_equal("by function", rows({both_names, "--symbols=self_test_load"}),
                     {"20,first,self_test_load", "25,second,self_test_load"});
  const auto file = std::filesystem::canonical(plugin_path()).filename().string();
  trial.expect_equal("by file", rows({"--comms=first", "--dsos=" + file}),
                     {"20,first,self_test_load", "50,first,self_test_store"});
  trial.expect_equal("by another file", rows({both_names, "--dsos=libc.so.6"}), {});
}

void check_sorting(Trial& trial) {
  const auto path = record_rows(trial);
  const auto rows = [&](const char* keys, const char* fields) {
    return rows_of(trial, path, {both_names, "-s", keys, "-F", fields});
  };
  trial.expect_equal("by thread", rows("sample,comm", "sample,comm"), {"70,first", "30,second"});
  trial.expect_equal("by function", rows("sample,sym", "sample,sym"),
                     {"55,self_test_store", "45,self_test_load"});
  trial.expect_equal("by both", rows("sample,comm,sym", "sample,comm,sym"),
                     {"50,first,self_test_store", "25,second,self_test_load",
                      "20,first,self_test_load", "5,second,self_test_store"});
  trial.expect_equal("in the order of their names", rows("sym,comm", "sample,comm,sym"),
                     {"20,first,self_test_load", "25,second,self_test_load",
                      "50,first,self_test_store", "5,second,self_test_store"});
}

void check_cumulating(Trial& trial) {
  auto rows = rows_of(trial, record_rows(trial),
                      {both_names, "--children", "--percentage=relative", "-s",
                       "overhead_children,sym", "-F", "overhead_children,overhead,sym"});
  std::erase_if(rows, [](const auto& row) { return row.find(",self_test_") == row.npos; });
  trial.expect_equal("shares with and without children", rows,
                     {"75.0000,0.0000,self_test_left", "55.0000,55.0000,self_test_store",
                      "45.0000,45.0000,self_test_load", "25.0000,0.0000,self_test_right"});
}

void check_topology(Trial& trial) {
  const auto cpus = kernel::Machine().online_cpus();
  const Recording recording(trial.host(), trial.measure({"record", "-N"}, "rows"));
  for (const int cpu : cpus) {
    const auto recorded = recording.profile().cpu(cpu);
    trial.expect_equal(fmt::format("the socket, core and node of CPU {}", cpu),
                       std::tuple(recorded.socket, recorded.core, recorded.node), place_of(cpu));
  }
}

void check_unwinding(Trial& trial) {
  require_symbols();
  const auto architecture = kernel::Machine::architecture();
  if (unwind::find_architecture(architecture) == nullptr)
    throw Skip("perfhost does not unwind stacks of " + architecture);
  for (const auto* method : {"dwarf", "auto"}) {
    // So few that they fit the smallest buffer.
    const auto path = trial.measure({"record", "-N", "-c", "500", "--call-graph", method}, "stack");
    Recording recording(trial.host(), path);
    std::set<Words> stacks;
    for_each_sample(recording, [&](const Sample& sample) {
      auto frames = workload_frames(recording.profile(), sample.stack);
      // The other samples are of the start of the program.
      if (std::ranges::count(frames, "self_test_compare") != 0) stacks.insert(std::move(frames));
    });
    trial.expect_equal(fmt::format("the stack with {}", method),
                       std::vector(stacks.begin(), stacks.end()),
                       {{"self_test_store", "self_test_compare", "...", "self_test_sort", "..."}});
  }
}

void check_object_code(Trial& trial) {
  const auto path = record_rows(trial);
  Recording recording(trial.host(), path, {.filter = {.comms = "first,second"}});
  std::set<std::uint32_t> locations;
  for_each_sample(recording, [&](const Sample& sample) { locations.insert(sample.location); });
  trial.expect_equal("places that faulted", locations.size(), 2);
  const auto profile = recording.profile();
  for (const std::uint32_t id : locations) {
    const auto location = profile.location(id);
    const auto symbol = profile.symbol(location.symbol);
    trial.expect(symbol.name == "self_test_store" || symbol.name == "self_test_load",
                 fmt::format("{} is in the workload", symbol.name));
    std::array<unsigned char, 16> bytes{};
    kernel::open_regular_file(std::string(profile.file(location.file).path))
        .read_at({reinterpret_cast<char*>(bytes.data()), bytes.size()}, location.address);
    trial.expect_equal("the bytes of its file there", fmt::format("{:02x}", fmt::join(bytes, " ")),
                       loaded_code(symbol.name, location.address - symbol.start, bytes.size()));
    if (!trial.settings().objdump.empty()) compare_with_objdump(trial, location.address, bytes);
  }
  if (kernel::Machine::architecture() == "x86_64") check_instructions(trial, path);
}

}  // namespace perfhost::self_test

#include "system/processes.hpp"

#include <elf.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>
#include <filesystem>

#include "os/file_descriptor.hpp"
#include "perf/clocks.hpp"
#include "perf/counter.hpp"
#include "perf/ring_buffer.hpp"
#include "support/text_scanner.hpp"
#include "system/sysfs.hpp"

namespace perfhost::kernel {
namespace {

std::vector<int> numbered_entries(const std::string& folder) {
  std::vector<int> numbers;
  for (const auto& name : names_in(folder)) {
    if (const auto number = TextScanner(name).number()) numbers.push_back(static_cast<int>(number));
  }
  std::ranges::sort(numbers);
  return numbers;
}

std::string folder_of(const Machine& machine, int id) {
  return machine.proc_root + "/" + std::to_string(id);
}

// By their numbers in proc(5). The name may hold anything, so they are counted from its end.
std::array<std::string_view, 29> fields_of_stat(std::string_view text) {
  TextScanner words(text.substr(text.rfind(')') + 1));
  std::array<std::string_view, 29> fields;
  for (auto& each : std::span(fields).subspan(3)) each = words.word();
  return fields;
}

// The whole lines that were read in time, and whether those are all.
std::pair<std::string, bool> read_lines_within(const std::string& path,
                                               std::chrono::milliseconds limit) try {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  const auto file = open_regular_file(path);
  std::string text;
  std::array<char, 1 << 14> buffer;
  while (const std::size_t count = file ? file.read_some(buffer) : 0) {
    if (!text.empty() && std::chrono::steady_clock::now() >= deadline)
      return {text.substr(0, text.rfind('\n') + 1), false};
    text.append(buffer.data(), count);
  }
  return {std::move(text), true};
} catch (const std::system_error& error) {
  if (error.code() != std::errc::no_such_process) throw;
  return {"", true};
}

}  // namespace

std::vector<int> list_processes(const Machine& machine) {
  return numbered_entries(machine.proc_root);
}

std::vector<int> list_threads(const Machine& machine, int pid) {
  return numbered_entries(folder_of(machine, pid) + "/task");
}

bool exists(const Machine& machine, int tid) {
  return access(folder_of(machine, tid).c_str(), F_OK) == 0;
}

std::optional<TaskStatus> task_status(const Machine& machine, int tid) {
  const auto text = read_file(folder_of(machine, tid) + "/status");
  if (!text || text->empty()) return std::nullopt;
  // Kernel workers append their current job, but a name in a record has at most 15 bytes.
  return TaskStatus{std::string(find_field(*text, "Name").substr(0, 15)),
                    static_cast<std::int32_t>(TextScanner(find_field(*text, "Tgid")).number()),
                    find_field(*text, "State").starts_with('Z'),
                    static_cast<std::uint32_t>(TextScanner(find_field(*text, "Uid")).number()),
                    static_cast<std::int32_t>(TextScanner(find_field(*text, "PPid")).number())};
}

std::optional<ThreadState> thread_state(const Machine& machine, int pid, int tid) {
  const auto text = text_of(folder_of(machine, pid) + "/task/" + std::to_string(tid) + "/stat");
  if (text.empty()) return std::nullopt;
  const auto fields = fields_of_stat(text);
  const auto number = [&](std::size_t index) { return TextScanner(fields.at(index)).number(); };
  const bool is_shown = number(26) > 1;
  return ThreadState{fields[3] == "R", static_cast<std::int32_t>(number(4)),
                     is_shown ? number(26) : 0, is_shown ? number(28) : 0};
}

std::optional<std::int64_t> start_of_process(const Machine& machine, int pid) {
  const auto text = text_of(folder_of(machine, pid) + "/stat");
  const auto field = fields_of_stat(text);
  const bool has_ended = field[3] == "X" || (field[3] == "Z" && field[20] == "1");
  if (field[22].empty() || has_ended) return std::nullopt;
  const auto ticks = static_cast<std::int64_t>(TextScanner(field[22]).number());
  const std::uint64_t boot = read_clock(CLOCK_REALTIME) - read_clock(CLOCK_BOOTTIME);
  return static_cast<std::int64_t>(boot) + ticks * (second / sysconf(_SC_CLK_TCK));
}

std::string root_of(const Machine& machine, int pid) { return folder_of(machine, pid) + "/root"; }

std::string perf_map_of(const Machine& machine, int pid) {
  const auto status = text_of(folder_of(machine, pid) + "/status");
  const auto pids = find_field(status, "NSpid");  // From the outermost namespace inwards.
  const std::string own(pids.substr(pids.find_last_of(" \t") + 1));
  return root_of(machine, pid) + "/tmp/perf-" + (own.empty() ? std::to_string(pid) : own) + ".map";
}

std::vector<std::string> links_to(const Machine& machine, const MappingRecord& mapping) {
  std::array<char, 48> range{};
  std::snprintf(range.data(), range.size(), "%" PRIx64 "-%" PRIx64, mapping.start,
                mapping.start + mapping.length);
  // Only root may follow the first.
  return {folder_of(machine, mapping.pid) + "/map_files/" + range.data(),
          link_to_program(machine, mapping.pid)};
}

bool is_memfd(std::string_view path) { return path.starts_with("/memfd:"); }

std::vector<std::string> descriptors_of_memfd(const Machine& machine,
                                              const MappingRecord& mapping) {
  std::vector<std::string> links;
  if (!is_memfd(mapping.path)) return links;
  const auto folder = folder_of(machine, mapping.pid) + "/fd/";
  for (const auto& name : names_in(folder)) {
    std::error_code closed;
    if (std::filesystem::read_symlink(folder + name, closed).native() == mapping.path)
      links.push_back(folder + name);
  }
  return links;
}

std::string link_to_program(const Machine& machine, int tid) {
  return folder_of(machine, tid) + "/exe";
}

std::uint64_t entry_point_of(const Machine& machine, int tid, bool is_wide) {
  const auto vector = text_of(folder_of(machine, tid) + "/auxv");
  ByteReader pairs(vector, ByteOrder::native);
  while (pairs.rest().size() >= (is_wide ? 16 : 8)) {
    const std::uint64_t type = is_wide ? pairs.u64() : pairs.u32();
    const std::uint64_t value = is_wide ? pairs.u64() : pairs.u32();
    if (type == AT_ENTRY) return value;
  }
  return 0;
}

std::string read_resident_page(const Machine& machine, int tid, std::uint64_t address) {
  const auto read = [&](const char* name, std::uint64_t offset, std::size_t size) {
    const auto file = open_regular_file(folder_of(machine, tid) + name);
    std::string bytes(size, '\0');
    bytes.resize(
        std::max<ssize_t>(pread(file.get(), bytes.data(), size, static_cast<off_t>(offset)), 0));
    return bytes;
  };
  const auto state = read("/pagemap", address / page_size() * 8, 8);
  if (state.size() != 8 || load<std::uint64_t>(state.data(), ByteOrder::native) >> 63 == 0)
    return {};
  return read("/mem", address, page_size() - address % page_size());
}

bool is_another_users(const Machine& machine, int tid) {
  const auto status = task_status(machine, tid);
  return geteuid() != 0 && status && status->user != getuid();
}

bool has_seccomp_filter() { return prctl(PR_GET_SECCOMP) > 0; }

std::string describe_namespaces(const Machine& machine, int pid, int tid) {
  ByteWriter body;
  body.i32(pid).i32(tid).u64(NR_NAMESPACES);
  for (const char* name : {"net", "uts", "ipc", "pid", "user", "mnt", "cgroup"}) {
    struct stat link{};
    stat((folder_of(machine, tid) + "/ns/" + name).c_str(), &link);
    body.u64(link.st_dev).u64(link.st_ino);
  }
  return body.bytes();
}

bool for_each_mapping(const Machine& machine, int pid, int tid,
                      const std::function<void(const MappingRecord&)>& visit,
                      std::optional<std::chrono::milliseconds> limit) {
  const auto path = folder_of(machine, tid) + "/maps";
  const auto [text, is_whole] =
      limit ? read_lines_within(path, *limit) : std::pair(read_file(path).value_or(""), true);
  for (TextScanner lines(text); !lines.done();) {
    TextScanner line(lines.line());
    MappingRecord mapping{.pid = pid, .tid = pid, .start = line.number(16)};
    mapping.length = line.number(16) - mapping.start;
    const auto access = line.word();
    if (access.size() != 4) continue;
    mapping.protection = (access[2] == 'x' ? PROT_EXEC : 0) | (access[0] == 'r' ? PROT_READ : 0) |
                         (access[1] == 'w' ? PROT_WRITE : 0);
    mapping.flags = access[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
    mapping.file_offset = line.number(16);
    mapping.device_major = static_cast<std::uint32_t>(line.number(16));
    mapping.device_minor = static_cast<std::uint32_t>(line.number(16));
    mapping.inode.number = line.number();
    mapping.path = line.rest().empty() ? "//anon" : line.rest();
    visit(mapping);
  }
  return is_whole;
}

}  // namespace perfhost::kernel

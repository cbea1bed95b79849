#include "engine/capture/output/jit_logger.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <utility>

#include "engine/symbols/jit/jit_file.hpp"
#include "engine/symbols/jit/jit_records.hpp"
#include "engine/symbols/jit/perf_map.hpp"
#include "engine/symbols/store/jit_stripping.hpp"
#include "os/folder_entry.hpp"
#include "perf/counter.hpp"
#include "system/processes.hpp"

namespace perfhost::capture {
namespace {

// The buffers wait meanwhile.
constexpr std::size_t most_bytes_at_once = 2 << 20;
constexpr std::size_t longest_unfinished = 64 << 20;

bool is_older(const struct stat& file, std::optional<kernel::Date> start) {
  return start && kernel::date_of(file.st_mtim) + kernel::file_time_lag < *start;
}

std::string take_lines(std::string& text) {
  const std::size_t end = text.rfind('\n') + 1;
  auto lines = symbols::only_perf_map_lines(std::string_view(text).substr(0, end));
  text.erase(0, end);
  return lines;
}

std::string take_records(std::string& dump) {
  auto [bytes, header_size, consumed] = embedded::strip_jit_dump(dump);
  dump.erase(header_size, consumed - header_size);
  return bytes.size() > header_size ? std::move(bytes) : "";
}

}  // namespace

JitLogger::JitLogger(const kernel::Machine& machine, const perf_event_attr& attributes)
    : machine_(machine), attributes_(attributes) {}

std::uint64_t JitLogger::now() {
  if (!clock_offset_) clock_offset_ = kernel::event_clock_offset(attributes_, CLOCK_MONOTONIC);
  return kernel::read_clock(CLOCK_MONOTONIC) + static_cast<std::uint64_t>(*clock_offset_);
}

void JitLogger::play(kernel::Record record, std::uint64_t time, kernel::Date date) {
  if (record.type() == PERF_RECORD_MMAP2) {
    play_mapping(kernel::MappingRecord::parse(record));
  } else if (record.type() == PERF_RECORD_FORK) {
    play_fork(kernel::TaskRecord::parse(record), time, date);
  } else if (record.type() == PERF_RECORD_EXIT) {
    const auto task = kernel::TaskRecord::parse(record);
    const auto process = processes_.find(task.pid);
    if (task.pid != task.tid || process == processes_.end()) return;
    process->second.is_ending = true;
    if (!followed_.contains(task.pid)) processes_.erase(process);
  } else if (record.type() == PERF_RECORD_COMM &&
             (record.misc() & PERF_RECORD_MISC_COMM_EXEC) != 0) {
    const std::int32_t pid = kernel::NameRecord::parse(record).pid;
    auto& process = processes_[pid];
    // The lines that are not read yet may be either program's.
    File map{.tail = process.map.tail, .problem = process.map.problem};
    end_program(pid, process);
    process = {time, process.start, std::move(map)};
    if (!process.start)
      process.start = kernel::start_of_process(machine_, pid).value_or(date - kernel::second);
  }
}

void JitLogger::play_fork(const kernel::TaskRecord& task, std::uint64_t time, kernel::Date date) {
  if (task.pid != task.tid) return;
  auto& process = processes_[task.pid];
  end_program(task.pid, process);
  process = {time, date};
  // Some JITs add to the file that an earlier process left.
  if (const auto left = kernel::open_regular_file(perf_map_path(task.pid));
      left && is_older(left.status(), date)) {
    process.map.tail.skip(left);
    process.map.problem = symbols::older_than_process;
  }
  // It has the parent's generated code, and may add its own without mapping any more.
  if (followed_.contains(task.parent_pid)) follow_map(task.pid, process);
}

void JitLogger::play_mapping(const kernel::MappingRecord& mapping) {
  if (symbols::is_jit_dump(mapping.path)) return follow_dump(mapping, processes_[mapping.pid]);
  if ((mapping.protection & PROT_EXEC) != 0 && symbols::may_hold_jit_code(mapping))
    follow_map(mapping.pid, processes_[mapping.pid]);
}

void JitLogger::follow_map(std::int32_t pid, Process& process) {
  if (!process.map_path.empty()) return;
  const auto path = kernel::perf_map_of(machine_, pid);
  const std::size_t slash = path.rfind('/');
  process.map_folder =
      kernel::FileDescriptor(open(path.substr(0, slash).c_str(), O_PATH | O_CLOEXEC));
  process.map_path = process.map_folder
                         ? kernel::path_of_descriptor(process.map_folder) + path.substr(slash)
                         : perf_map_path(pid);
  if (const auto status = kernel::task_status(machine_, pid)) process.user = status->user;
  if (!process.start) process.start = kernel::start_of_process(machine_, pid);
  process.map.last_look = process.program_start;
  followed_.insert(pid);
  log_.add({pid, process.program_start}, {.problem = process.map.problem});
  read_files(pid, process, false);
}

void JitLogger::follow_dump(const kernel::MappingRecord& mapping, Process& process) {
  const std::string path(mapping.path);
  if (process.dumps.contains(path)) return;
  auto candidates = kernel::links_to(machine_, mapping);
  candidates.insert(candidates.begin(), {kernel::root_of(machine_, mapping.pid) + path, path});
  for (const auto& candidate : candidates) {
    auto file = kernel::open_regular_file(candidate);
    if (!file || !symbols::has_inode(file, mapping.inode)) continue;
    auto buffer = StdioBuffer::find(machine_, mapping.pid, file);
    process.dumps[path] = {
        .open = std::move(file), .last_look = process.program_start, .buffer = std::move(buffer)};
    followed_.insert(mapping.pid);
    return log_.add({mapping.pid, process.program_start, path}, {});
  }
}

void JitLogger::refuse(const embedded::JitLogKey& key, File& file, std::string_view problem) {
  if (std::exchange(file.problem, problem) != problem) log_.add(key, {.problem = problem});
}

kernel::FileDescriptor JitLogger::open_map(std::int32_t pid, Process& process) {
  const auto& path = process.map_path;
  struct stat entry{};
  struct stat target{};
  if (stat(path.c_str(), &target) != 0 || lstat(path.c_str(), &entry) != 0 ||
      process.map.tail.has_read(target)) {
    return {};
  }
  const embedded::JitLogKey key{pid, process.program_start};
  if (entry.st_uid != process.user || target.st_uid != process.user) {
    const auto refusal = symbols::JitFile::at(path, {.pid = pid}, machine_).refusal;
    if (!refusal.empty()) {
      refuse(key, process.map, refusal);
      return {};
    }
  }
  auto file = kernel::open_regular_file(path);
  if (!file || file.status().st_ino != target.st_ino) return {};
  if (!is_older(target, process.start)) return file;
  process.map.tail.skip(file);
  refuse(key, process.map, symbols::older_than_process);
  return {};
}

void JitLogger::add_unflushed(File& dump, JitTail::News& news, std::uint64_t look) {
  if (!dump.buffer) return;
  const std::size_t known = std::min(dump.ahead, news.bytes.size());
  news.bytes.erase(0, known);
  dump.ahead -= known;
  const auto unflushed =
      news.is_all ? dump.buffer->read(dump.open, dump.tail.offset()) : std::nullopt;
  if (!unflushed || unflushed->size() < dump.ahead) return;
  news.bytes += std::string_view(*unflushed).substr(dump.ahead);
  dump.ahead = unflushed->size();
  dump.last_whole = look;
}

// A JIT that has not flushed its dump may have replaced code without our knowing.
void JitLogger::note_tear(const embedded::JitLogKey& key, const File& dump) {
  const bool is_torn = dump.ahead != 0 ||
                       embedded::strip_jit_dump(dump.unfinished).consumed < dump.unfinished.size();
  if (is_torn) log_.add(key, {.torn_after = std::max<std::uint64_t>(dump.last_whole, 1)});
}

void JitLogger::read_news(const embedded::JitLogKey& key, File& file,
                          const kernel::FileDescriptor& open, bool is_last) {
  for (bool goes_on = true; goes_on && !log_.is_full();) {
    const std::uint64_t look = now();
    const bool was_empty = file.tail.offset() == 0;
    JitTail::News news;
    if (open && std::cmp_greater(open.status().st_size, symbols::largest_jit_file))
      return refuse(key, file, symbols::too_large_for_jit_file);
    if (open && !file.tail.has_read(open.status())) news = file.tail.read(open, most_bytes_at_once);
    // The buffer may have given the start of the file.
    const bool starts_anew = news.starts_file && (file.ahead == 0 || !was_empty);
    if (starts_anew) file.ahead = 0;
    if (starts_anew || file.unfinished.size() > longest_unfinished) file.unfinished.clear();
    add_unflushed(file, news, look);
    file.unfinished += news.bytes;
    const bool is_map = key.dump_path.empty();
    if (is_map && is_last && news.is_all) file.unfinished += '\n';
    const auto bytes = is_map ? take_lines(file.unfinished) : take_records(file.unfinished);
    // What was there from the start is older than every sample.
    const std::uint64_t latest = file.last_look == 0 ? 0 : now();
    if (!bytes.empty()) log_.add(key, {bytes, file.last_look, latest, clock_offset_.value_or(0)});
    if (news.is_all) file.last_look = look;
    goes_on = is_last && !news.is_all;
  }
}

void JitLogger::read_files(std::int32_t pid, Process& process, bool is_last) {
  if (!process.map_path.empty())
    read_news({pid, process.program_start}, process.map, open_map(pid, process), is_last);
  for (auto& [path, dump] : process.dumps) {
    read_news({pid, process.program_start, path}, dump, dump.open, is_last);
    if (is_last) note_tear({pid, process.program_start, path}, dump);
  }
}

void JitLogger::end_program(std::int32_t pid, Process& process) {
  if (followed_.erase(pid) == 0) return;
  read_files(pid, process, true);
  // Otherwise a reader may still get something from the files.
  if (log_.is_full()) return;
  const auto& problem = process.map.problem;
  if (!process.map_path.empty() && (problem.empty() || problem == symbols::older_than_process))
    log_.add({pid, process.program_start}, {.has_ended = true});
  for (const auto& [path, dump] : process.dumps)
    log_.add({pid, process.program_start, path}, {.has_ended = true});
}

void JitLogger::poll(bool is_last) {
  clock_offset_.reset();
  for (const std::int32_t pid : std::vector(followed_.begin(), followed_.end())) {
    auto& process = processes_[pid];
    if ((process.is_ending || is_last) && !kernel::start_of_process(machine_, pid)) {
      end_program(pid, process);
      processes_.erase(pid);
    } else {
      read_files(pid, process, is_last);
    }
  }
}

void JitLogger::restart() {
  followed_.clear();
  log_ = {};
  for (auto& [pid, process] : processes_) {
    process.map.tail.rewind();
    process = {0, process.start, {process.map.tail}};
  }
}

}  // namespace perfhost::capture

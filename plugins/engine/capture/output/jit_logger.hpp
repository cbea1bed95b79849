#pragma once

#include <map>
#include <optional>
#include <set>

#include "abi/records.hpp"
#include "engine/capture/output/jit_tail.hpp"
#include "engine/capture/output/stdio_buffer.hpp"
#include "engine/symbols/store/jit_log.hpp"
#include "system/machine.hpp"

namespace perfhost::capture {

// Follows the perf maps and jitdump files of recorded processes, and logs what they gain and when.
// Only now is it certain whose they are, and which of two functions at one address came first.
class JitLogger {
 public:
  JitLogger(const kernel::Machine& machine, const perf_event_attr& attributes);

  // Takes the records of processes in time order. `date` is that of `time`.
  void play(kernel::Record record, std::uint64_t time, kernel::Date date);
  // Looks for news. With `is_last`, it reads all of them however long that takes.
  void poll(bool is_last);
  // What goes at the end of the log's section.
  std::string take() { return log_.take(); }
  // For a new recording, which will describe the running processes again.
  void restart();
  bool follows_any() const { return !followed_.empty(); }

 private:
  struct File {
    JitTail tail;
    kernel::FileDescriptor open;  // For a dump.
    std::string unfinished;       // The start of a line, or a header and the start of a record.
    std::uint64_t last_look = 0;
    std::string problem;
    std::optional<StdioBuffer> buffer;  // For a dump.
    std::size_t ahead = 0;         // How much of what was taken from it is not in the file yet.
    std::uint64_t last_whole = 0;  // When that was last read.
  };
  struct Process {
    std::uint64_t program_start = 0;
    std::optional<kernel::Date> start;
    File map;
    kernel::FileDescriptor map_folder;  // It outlasts the process's root.
    std::string map_path;               // Empty until it shows signs of a JIT.
    std::optional<std::uint32_t> user;
    std::map<std::string, File> dumps;
    bool is_ending = false;
  };

  void play_fork(const kernel::TaskRecord& task, std::uint64_t time, kernel::Date date);
  void play_mapping(const kernel::MappingRecord& mapping);
  void follow_map(std::int32_t pid, Process& process);
  void follow_dump(const kernel::MappingRecord& mapping, Process& process);
  void end_program(std::int32_t pid, Process& process);
  void read_files(std::int32_t pid, Process& process, bool is_last);
  kernel::FileDescriptor open_map(std::int32_t pid, Process& process);
  void read_news(const embedded::JitLogKey& key, File& file, const kernel::FileDescriptor& open,
                 bool is_last);
  static void add_unflushed(File& dump, JitTail::News& news, std::uint64_t look);
  void note_tear(const embedded::JitLogKey& key, const File& dump);
  void refuse(const embedded::JitLogKey& key, File& file, std::string_view problem);
  std::uint64_t now();

  const kernel::Machine& machine_;
  perf_event_attr attributes_;
  std::optional<std::int64_t> clock_offset_;  // As of this poll.
  std::map<std::int32_t, Process> processes_;
  std::set<std::int32_t> followed_;
  embedded::JitLogWriter log_;
};

}  // namespace perfhost::capture

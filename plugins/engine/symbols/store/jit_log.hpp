// The feature section in which the recorder keeps what JITs named while it ran.
// docs/internals/formats.md specifies it.
#pragma once

#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace perfhost::embedded {

constexpr std::string_view jit_log_start{"PHJITLOG\1"};  // The last byte is the version.
constexpr std::size_t largest_jit_log = 1 << 30;         // Inflated.

// One file of one program in one process.
struct JitLogKey {
  std::int32_t pid = 0;
  std::uint64_t program_start = 0;  // The time of its fork or exec, or 0 if it was already running.
  std::string dump_path;            // Empty for the perf map.

  auto operator<=>(const JitLogKey&) const = default;
};

struct JitLogEntry {
  std::string_view bytes;      // Lines of a perf map, or a jitdump file with only the new records.
  std::uint64_t earliest = 0;  // When they were written.
  std::uint64_t latest = 0;
  std::int64_t clock_offset = 0;  // From CLOCK_MONOTONIC to the recording's clock.
  std::string_view problem;       // Why the file was not read.
  bool has_ended = false;         // The program has, so the log is all that there is.
  std::uint64_t torn_after =
      0;  // If not 0, records are missing that are later than this and all here.
};

class JitLogWriter {
 public:
  void add(const JitLogKey& key, const JitLogEntry& entry);
  // What has been added since the last call, to go at the end of the section.
  std::string take();
  bool is_full() const;

 private:
  std::string message_;
  std::size_t inflated_ = 0;
  std::size_t stored_ = 0;
};

class JitLog {
 public:
  // Takes the section so far, and reads what is new. Throws std::runtime_error if that is damaged.
  void read(std::string_view section);
  std::span<const JitLogEntry> entries_of(const JitLogKey& key) const;
  const std::map<JitLogKey, std::vector<JitLogEntry>>& entries() const { return entries_; }

 private:
  void read_entry(std::string_view message);

  std::size_t position_ = 0;
  std::size_t inflated_ = 0;
  std::deque<std::string> messages_;
  std::map<JitLogKey, std::vector<JitLogEntry>> entries_;
};

}  // namespace perfhost::embedded

#pragma once

#include <deque>
#include <set>

#include "line_buffer.hpp"
#include "perfdata/reader.hpp"

namespace perfhost::script {

// The files of --per-event-dump: RECORDING.EVENT.dump for each event.
class EventFiles {
 public:
  explicit EventFiles(const perfdata::Reader& reader) : reader_(reader) { open_new(); }

  LineBuffer& for_sample_of(std::uint32_t event);
  void flush();
  // A line for each file, once they are flushed.
  std::string summary() const;

 private:
  struct File {
    std::string path;
    kernel::FileDescriptor descriptor;
    LineBuffer out{descriptor.get()};
    std::uint64_t samples = 0;
  };

  void open_new();

  const perfdata::Reader& reader_;
  std::deque<File> files_;
  std::set<std::string> paths_;
};

}  // namespace perfhost::script

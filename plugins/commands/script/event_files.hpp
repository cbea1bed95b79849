#pragma once

#include <deque>
#include <set>

#include "engine/query/recording.hpp"
#include "line_buffer.hpp"
#include "os/output_file.hpp"

namespace perfhost::script {

// The files of --per-event-dump: RECORDING.EVENT.dump for each event.
class EventFiles {
 public:
  explicit EventFiles(const query::Recording& recording);

  LineBuffer& for_sample_of(std::uint32_t event);
  // The first time, this puts the files in the place of earlier ones.
  void flush();
  // A line for each file, once they are flushed.
  std::string summary() const;

 private:
  struct File {
    explicit File(kernel::FolderEntry entry);

    kernel::OutputFile output;
    LineBuffer out{output.descriptor().get()};
    std::uint64_t samples = 0;
  };

  void open_new();

  const query::Recording& recording_;
  kernel::FolderEntry recording_file_;
  std::deque<File> files_;
  std::size_t published_ = 0;
  std::set<std::string> names_;
};

}  // namespace perfhost::script

#pragma once

#include <span>

#include "kernel/file_descriptor.hpp"
#include "perfdata/feature_writer.hpp"

namespace perfhost::perfdata {

// Writes a recording: in the file format where the output can seek, else in the pipe format.
class Writer {
 public:
  enum class Layout { file, pipe };

  Writer(kernel::FileDescriptor output, Layout layout, std::span<const Event> events,
         Features features);

  void write_records(std::string_view records);
  void end_round();

  // In a pipe, this must precede the samples that need it.
  void add_build_id(const BuildId& build_id);

  // A pipe has no place for features that are known only now.
  void finish(Features last_features = {});

  std::uint64_t size() const { return size_; }

 private:
  void start_file(std::span<const Event> events);
  void start_pipe(std::span<const Event> events);
  std::string file_header(std::uint64_t data_size) const;

  kernel::FileDescriptor output_;
  Layout layout_;
  Features features_;
  Section event_entries_;
  std::uint64_t data_offset_ = 0;
  std::uint64_t size_ = 0;
};

}  // namespace perfhost::perfdata

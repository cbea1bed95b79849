#pragma once

#include <span>

#include "engine/perfdata/feature_writer.hpp"
#include "os/file_descriptor.hpp"

namespace perfhost::perfdata {

// Writes a recording: in the file format where the output can seek, else in the pipe format.
class Writer {
 public:
  enum class Layout { file, pipe };

  Writer(kernel::FileDescriptor output, Layout layout, std::span<const Event> events,
         Features features, kernel::ByteOrder order = kernel::ByteOrder::native);

  void write_records(std::string_view records);
  void end_round();

  // In a pipe, these must precede the samples that need them.
  void add_event(const Event& event);
  void add_feature(Feature feature, std::string content);
  void add_build_id(const BuildId& build_id);

  // A pipe has no place for features that are known only now.
  void finish(Features last_features = {});

  std::uint64_t size() const { return size_; }

  // A pipe leaves out a feature that is too long for one record, or that perf would stop at.
  static bool fits_pipe(Feature feature, std::string_view content, kernel::ByteOrder order);

 private:
  std::string event_table(std::uint64_t offset);
  std::string early_features() const;
  std::string event_record(const Event& event) const;
  std::string name_record(const Event& event) const;
  std::string feature_records(Feature feature, std::string_view content) const;
  std::string file_header(std::uint64_t data_size) const;

  kernel::FileDescriptor output_;
  Layout layout_;
  kernel::ByteOrder order_;
  std::vector<Event> events_;
  Features features_;
  Section event_entries_;
  std::uint64_t data_offset_ = 0;
  std::uint64_t size_ = 0;
};

}  // namespace perfhost::perfdata

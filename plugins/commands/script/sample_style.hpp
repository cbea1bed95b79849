#pragma once

#include <set>

#include "abi/records.hpp"
#include "engine/model/catalog.hpp"
#include "fields.hpp"

namespace perfhost::script {

// What the lines of one event show.
struct EventLayout {
  Fields fields;
  bool shows_stacks = false;
  std::string name;  // As printed, or empty.
  bool is_narrow = false;

  std::string describe_thread(std::string_view thread_name, std::int32_t process,
                              std::int32_t thread) const;
};

// That of the longest name among a growing list of events.
class NameWidth {
 public:
  std::size_t of(const std::vector<events::Event>& all) {
    for (; seen_ < all.size(); ++seen_) width_ = std::max(width_, all[seen_].name.size());
    return width_;
  }

 private:
  std::size_t seen_ = 0;
  std::size_t width_ = 0;
};

// What the options say about the look of samples.
struct SampleStyle {
  FieldChoice fields;
  bool hide_stacks = false;
  bool nanoseconds = false;
  bool times_from_start = false;
  bool times_from_previous = false;
  bool full_source_paths = false;
  bool disassembles = false;  // Wherever the field `insn` is chosen.
  bool shows_cpu_state = false;
  std::uint32_t most_blocks = 0;                   // 0 for all.
  std::set<std::string, std::less<>> last_frames;  // A stack is printed up to the first of these.
  std::string kernel_path;                         // If it is to stand for "[kernel.kallsyms]".

  Fields fields_of(const events::Event& recorded) const;
  EventLayout layout_of(const events::Event& recorded, std::size_t name_width) const;
  const std::string& path_of(const model::File& file) const {
    return !kernel_path.empty() && file.path == kernel::kernel_name ? kernel_path : file.path;
  }
};

}  // namespace perfhost::script

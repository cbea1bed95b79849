#pragma once

#include "abi/records.hpp"
#include "abi/sample_layout.hpp"
#include "engine/model/process_history.hpp"
#include "engine/sources/records/file_table.hpp"
#include "engine/unwind/added_frame.hpp"

namespace perfhost::model {
struct Description;
}

namespace perfhost::sources {

class Guests;
class JitSources;

// Tells a process history what the kernel's records say, in their time order.
class HistoryBuilder {
 public:
  // Each is optional. A reader that names samples has them all.
  struct Extras {
    JitSources* jits = nullptr;
    Guests* guests = nullptr;
    bool dates_mappings = false;  // Whether a file that has changed since its mapping is refused.
    const model::Description* description = nullptr;
  };

  HistoryBuilder(model::ProcessHistory& history, model::Catalog& catalog, FileTable& files,
                 Extras extras)
      : history_(history), catalog_(catalog), files_(files), extras_(extras) {}

  // Gives the thread that the record is about, if it names one. Any other record is passed over.
  ThreadId play(kernel::Record record, std::uint64_t time);

  // For a switch, or the start of a hardware trace.
  void play_switch(kernel::Record record, const kernel::Trailer& origin, std::uint64_t time);

 private:
  ThreadId play_mapping(kernel::Record record, std::uint64_t time);
  ThreadId play_name(kernel::Record record, std::uint64_t time);
  ThreadId play_fork(kernel::Record record, std::uint64_t time);
  model::Mapping added_mapping(const unwind::AddedFrame& frame, std::uint64_t start);
  ThreadId known_thread(std::int32_t tid) const;

  model::ProcessHistory& history_;
  model::Catalog& catalog_;
  FileTable& files_;
  Extras extras_;
  std::map<std::string, FileId> unwinders_;
};

}  // namespace perfhost::sources

#pragma once

#include "engine/model/process_history.hpp"
#include "engine/sources/records/file_table.hpp"
#include "engine/sources/records/history_builder.hpp"
#include "engine/unwind/code_view.hpp"

namespace perfhost::capture {

// That of a recording which this machine is making.
symbols::Origin own_origin(const kernel::Machine& machine,
                           const symbols::HeldFiles* held = nullptr);

// Follows what the processes of this machine map, from their records in time order. Any thread may
// ask while none is played.
class ProcessMaps {
 public:
  ProcessMaps(const std::optional<Host>& host, const kernel::Machine& machine,
              const unwind::Architecture& architecture, const symbols::HeldFiles* held);

  void play(kernel::Record record, std::uint64_t time);
  // Of that program, which has been seen to run its own code.
  void finish_exec(std::int32_t pid, std::uint64_t program_start);
  // From the first call on, it keeps the past back to that time.
  void keep_past_from(std::uint64_t time);

  // A process as it was from one time until before another.
  struct State {
    const model::Process* process = nullptr;
    std::uint64_t start = 0;
    std::uint64_t end = 0;
  };
  State state_at(std::int32_t pid, std::uint64_t time) const;

  unwind::Knowledge& knowledge() { return knowledge_; }

 private:
  struct Past {
    std::uint64_t end;
    model::Process process;
  };

  void note_end(kernel::Record record, std::uint64_t time);
  void forget_name(kernel::Record record, ThreadId thread);

  perfdata::Metadata metadata_;
  symbols::Origin origin_;
  model::Catalog catalog_;
  model::ProcessHistory history_{catalog_};
  sources::FileTable files_{catalog_, metadata_, origin_};
  sources::HistoryBuilder builder_{history_, catalog_, files_, {}};
  unwind::Knowledge knowledge_;
  bool keeps_past_ = false;
  std::unordered_map<std::int32_t, std::vector<Past>> pasts_;  // By pid.
  std::deque<std::pair<std::uint64_t, std::uint64_t>> ended_;  // Times, and ids of processes.
  model::Process unknown_;
};

}  // namespace perfhost::capture

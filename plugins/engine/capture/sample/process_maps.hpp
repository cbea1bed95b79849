#pragma once

#include "engine/model/process_history.hpp"
#include "engine/sources/records/file_table.hpp"
#include "engine/sources/records/history_builder.hpp"
#include "engine/unwind/unwind_rules.hpp"

namespace perfhost::capture {

// Follows what the processes of this machine map, from their records in time order.
class ProcessMaps {
 public:
  ProcessMaps(const kernel::Machine& machine, const unwind::Architecture& architecture,
              const symbols::HeldFiles* held);

  void play(kernel::Record record);

  // Where later questions look.
  void enter(std::int32_t pid, std::int32_t tid, bool runs_user_code);

  std::uint64_t last_start() const { return process_->space.last_start(); }
  // Null for an address that nothing maps.
  const unwind::Rule* rule_at(std::uint64_t address);
  // Empty if it has no name.
  std::string_view function_at(std::uint64_t address);

 private:
  std::optional<model::Location> locate(std::uint64_t address) const;

  perfdata::Metadata metadata_;
  symbols::Origin origin_;
  model::Catalog catalog_;
  model::ProcessHistory history_{catalog_};
  sources::FileTable files_{catalog_, metadata_, origin_};
  sources::HistoryBuilder builder_{history_, catalog_, files_, {}};
  unwind::UnwindRules rules_;
  const model::Process* process_ = nullptr;
};

}  // namespace perfhost::capture

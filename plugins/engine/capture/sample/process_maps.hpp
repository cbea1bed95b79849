#pragma once

#include <set>

#include "engine/model/process_history.hpp"
#include "engine/sources/records/file_table.hpp"
#include "engine/sources/records/history_builder.hpp"
#include "engine/unwind/unwind_rules.hpp"

namespace perfhost::capture {

// Follows what the processes of this machine map, from their records in time order. Any thread may
// ask while none is played.
class ProcessMaps {
 public:
  ProcessMaps(const kernel::Machine& machine, const unwind::Architecture& architecture,
              const symbols::HeldFiles* held);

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

  const model::Catalog& catalog() const { return catalog_; }
  unwind::UnwindRules& rules() { return rules_; }

 private:
  struct Past {
    std::uint64_t end;
    model::Process process;
  };

  perfdata::Metadata metadata_;
  symbols::Origin origin_;
  model::Catalog catalog_;
  model::ProcessHistory history_{catalog_};
  sources::FileTable files_{catalog_, metadata_, origin_};
  sources::HistoryBuilder builder_{history_, catalog_, files_, {}};
  unwind::UnwindRules rules_;
  bool keeps_past_ = false;
  std::unordered_map<std::int32_t, std::vector<Past>> pasts_;  // By pid.
  model::Process unknown_;
};

// Whether to read files, which may take long, or else to make do with what a thread knows.
enum class Patience : bool { none, for_files };

// The code of one process at a time, for one thread.
class CodeView {
 public:
  explicit CodeView(ProcessMaps& maps) : maps_(maps) {}

  // Where later questions look. Only the stacks of kernel samples lead into a program that an exec
  // is replacing.
  void enter(const model::Process& process, bool runs_user_code, Patience patience) {
    patience_ = patience;
    has_missed_ = false;
    process_ = &process;
    is_in_exec_ = process.before_exec && !runs_user_code;
  }
  std::uint64_t last_start() const { return process_->space.last_start(); }

  // Whether an answer since then was wrong for lack of patience.
  bool has_missed() const { return has_missed_; }

  // Null for an address that nothing maps.
  const unwind::Rule* rule_at(std::uint64_t address) {
    const std::uint64_t tag = pack(process_->version, is_in_exec_ ? 2 : 1);
    auto& cached = cache_[(address + process_->version) * golden_ratio >> (64 - cache_bits)];
    if (cached.address != address || cached.tag != tag) [[unlikely]] {
      const auto* rule = find_rule(address);
      if (!has_missed_) cached = {address, tag, rule};
      return rule;
    }
    return cached.rule;
  }
  // Empty if it has no name.
  std::string_view function_at(std::uint64_t address);

 private:
  static constexpr int cache_bits = 14;

  struct Cached {
    std::uint64_t address = 0;
    std::uint64_t tag = 0;
    const unwind::Rule* rule = nullptr;
  };

  std::optional<model::Location> locate(std::uint64_t address) const;
  const unwind::Rule* find_rule(std::uint64_t address);

  ProcessMaps& maps_;
  const model::Process* process_ = nullptr;
  bool is_in_exec_ = false;
  Patience patience_ = Patience::for_files;
  bool has_missed_ = false;
  std::set<FileId> named_files_;
  std::vector<Cached> cache_ = std::vector<Cached>(1 << cache_bits);
  // Processes share their files, and asking for a rule takes locks that all threads share.
  boost::unordered_flat_map<model::Location, const unwind::Rule*> by_location_;
};

}  // namespace perfhost::capture

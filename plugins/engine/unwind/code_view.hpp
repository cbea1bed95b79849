#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <set>

#include "engine/model/process_history.hpp"
#include "engine/unwind/unwind_rules.hpp"
#include "engine/unwind/unwinders.hpp"

namespace perfhost::unwind {

// All that is known of how to step through a recording's code. Threads share it.
struct Knowledge {
  Knowledge(const std::optional<Host>& host, const model::Catalog& files,
            const symbols::Origin& origin, const Architecture& architecture,
            Unwinders::Use use = Unwinders::Use::reading)
      : catalog(files), rules(files, architecture), unwinders(host, files, origin, use) {}

  const model::Catalog& catalog;
  UnwindRules rules;
  Unwinders unwinders;
};

// Whether to read files, which may take long, or else to make do with what a thread knows.
enum class Patience : bool { none, for_files };

// How to step from one address.
struct Way {
  const Rule* rule = nullptr;  // Null if nothing maps it.
  Claim* stepper = nullptr;    // A plugin that wants to see each frame there.
  // It is a return address that no call has left: the first byte of a signal's trampoline, or of
  // what ends a fiber.
  bool is_planted = false;
  bool folds = false;
};

// As plugins are told of it.
inline std::uint64_t id_of_process(std::int32_t pid, const model::Process& process) {
  return (process.life.program_start * golden_ratio << 23 | static_cast<std::uint32_t>(pid)) + 1;
}

// The code of one process at a time, for one thread.
class CodeView {
 public:
  explicit CodeView(Knowledge& knowledge) : knowledge_(knowledge) {}

  // Where later questions look. Only the stacks of kernel samples lead into a program that an exec
  // is replacing.
  void enter(const model::Process& process, std::int32_t pid, bool runs_user_code,
             Patience patience) {
    patience_ = patience;
    has_missed_ = false;
    process_ = &process;
    pid_ = pid;
    is_in_exec_ = process.before_exec && !runs_user_code;
  }

  const Architecture& architecture() const { return knowledge_.rules.architecture(); }
  void run_as(const Architecture& architecture) { own_architecture_ = &architecture; }
  bool is_mapped(std::uint64_t address) const { return mapping_at(address) != nullptr; }
  std::uint64_t last_start() const { return process_->space.last_start(); }

  // Whether an answer since then was wrong for lack of patience.
  bool has_missed() const { return has_missed_; }

  [[gnu::always_inline]] Way way_at(std::uint64_t address, bool is_return) {
    auto& cached = slot_of(address);
    const std::uint8_t tag = (is_in_exec_ ? 4 : 2) + (is_return ? 1 : 0);
    if (cached.address == address && cached.version == process_->version && cached.tag == tag)
        [[likely]]
      return {cached.rule, cached.stepper, cached.is_planted, cached.folds};
    const Way way = find_way(address, is_return);
    if (!has_missed_)
      cached = {address, way.rule, way.stepper, process_->version, tag, way.is_planted, way.folds};
    return way;
  }

  // These are for an address whose way is known. The first gives nothing where the code cannot be
  // read, as a JIT's cannot.
  std::optional<bool> follows_call(std::uint64_t return_address);
  bool is_in_no_file(std::uint64_t instruction) const;
  bool is_generated(std::uint64_t instruction) const;   // By a JIT.
  std::string_view function_at(std::uint64_t address);  // Empty if it has no name.
  perfhost_code_place place_of(std::uint64_t address, bool is_return, const Claim& claim) const;
  // For code in no file: the next that wants to see a frame which that one has left as it was.
  Claim* stepper_after(const Claim& claim, std::uint64_t address, bool is_return);
  Claim* lister();  // Of the process's interpreter. Null if it has none.
  std::uint64_t process_id() const { return id_of_process(pid_, *process_); }
  std::uint64_t start_of(FileId file);  // The address that its offset 0 would have.

 private:
  static constexpr int cache_bits = 14;

  struct Cached {
    std::uint64_t address = 0;
    const Rule* rule = nullptr;
    Claim* stepper = nullptr;
    std::uint32_t version = 0;
    std::uint8_t tag = 0;
    bool is_planted = false;
    bool folds = false;
  };

  Cached& slot_of(std::uint64_t address) {
    return cache_[(address + process_->version) * golden_ratio >> (64 - cache_bits)];
  }

  const model::Mapping* mapping_at(std::uint64_t address) const;
  std::optional<model::Location> locate(std::uint64_t address, bool is_return) const;
  Way find_way(std::uint64_t address, bool is_return);
  Way ask(std::span<Claim* const> claims, const perfhost_code_place& place) const;
  std::span<Claim* const> claims_on(FileId file);
  std::span<Claim* const> claims_of_process();

  Knowledge& knowledge_;
  const Architecture* own_architecture_ = nullptr;
  const model::Process* process_ = nullptr;
  std::int32_t pid_ = -1;
  bool is_in_exec_ = false;
  Patience patience_ = Patience::for_files;
  bool has_missed_ = false;

  std::vector<Cached> cache_ = std::vector<Cached>(1 << cache_bits);
  // Processes share their files, and asking for any of these takes locks that all threads share.
  boost::unordered_flat_map<model::Location, Way> ways_;
  boost::unordered_flat_map<model::Location, std::optional<bool>> after_calls_;
  std::map<FileId, std::span<Claim* const>> claims_;
  std::set<FileId> named_files_;

  // Of one version of a process.
  std::optional<std::uint32_t> claimed_version_;
  std::vector<Claim*> process_claims_;
  std::map<FileId, std::uint64_t> claimed_starts_;
};

}  // namespace perfhost::unwind

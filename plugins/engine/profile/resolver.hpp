#pragma once

#include <optional>

#include "perfdata/reader.hpp"
#include "profile/batch.hpp"
#include "profile/file_table.hpp"
#include "profile/names.hpp"
#include "profile/read_settings.hpp"
#include "profile/task_table.hpp"
#include "profile/unwind_rules.hpp"

namespace perfhost::profile {

// Plays records in time order, and turns each sample into ids.
class Resolver {
 public:
  Resolver(const perfdata::Reader& reader, const symbols::Origin& origin, Catalog& catalog,
           Names& names, const ReadSettings& settings);

  void play(std::span<const perfdata::TimedRecord> records, Batch& batch);

  // These answer as of the last record that was played.
  const AddressSpace& kernel_space_at(std::uint64_t address) const {
    return modules_.find(address) != nullptr ? modules_ : kernel_;
  }
  const Mapping* kernel_mapping_at(std::uint64_t address) const {
    return kernel_space_at(address).find(address);
  }
  const AddressSpace& space_of(const Thread& thread) {
    return *tasks_.task(thread.pid, thread.tid).space;
  }
  LocationId locate_in(const Thread& thread, std::uint64_t address) {
    return locate_anywhere(tasks_.task(thread.pid, thread.tid), address);
  }

  // Whether samples held copies of stacks from a CPU that we cannot unwind.
  bool met_foreign_stacks() const { return met_foreign_stacks_; }

 private:
  struct CachedLocation {
    std::uint64_t address = 0;
    std::uint32_t tag = no_id;
    LocationId location = 0;
  };

  // A 64-bit digest stands for a chain: about one new chain in 10^14 is taken for another.
  struct CachedChain {
    std::uint64_t digest = 0;
    StackId stack = no_stack;
  };

  struct DeferredChain {
    std::uint64_t digest;
    CachedChain* cached;
    Task* task;
    kernel::Words chain;
    std::uint32_t row;
  };

  template <kernel::ByteOrder Order>
  void play_in_order(std::span<const perfdata::TimedRecord> records, Batch& batch);
  void play_mapping(kernel::Record record);
  void play_other(kernel::Record record);
  void play_sample(kernel::Record record, Batch& batch);
  void add_details(kernel::Record record, Batch& batch);
  LocationId locate_anywhere(const Task& task, std::uint64_t address);
  void follow_jit(AddressSpace& space, std::uint64_t time, Batch& batch);
  void mark_changed(AddressSpace& space) { space.version = ++last_version_; }

  LocationId locate(const Task& task, std::uint8_t mode, std::uint64_t address, bool is_return);
  LocationId locate_uncached(const Task& task, Location location);

  void defer_chain(Task& task, const kernel::Words& chain, std::uint32_t row);
  void resolve_deferred(Batch& batch);
  StackId resolve_stack(Task& task, std::uint32_t event, const kernel::SampleTail& tail);
  void add_chain_frames(const Task& task, const kernel::Words& chain);
  void add_unwound_frames(const Task& task, std::uint32_t event, const kernel::SampleTail& tail);

  const perfdata::Reader& reader_;
  Catalog& catalog_;
  Names& names_;
  const ReadSettings& settings_;
  TaskTable tasks_;
  FileTable files_;
  AddressSpace kernel_;
  AddressSpace modules_;  // Apart, since old recordings let the kernel's range cover them.
  std::uint32_t last_version_ = 0;
  std::vector<CachedLocation> location_cache_;
  std::vector<CachedChain> chain_cache_;
  std::vector<DeferredChain> deferred_;
  std::optional<UnwindRules> unwind_rules_;
  bool met_foreign_stacks_ = false;
  std::vector<LocationId> frames_;  // Of the current sample, innermost first.
  boost::unordered_flat_map<std::uint64_t, std::uint64_t> counter_values_;  // The last, by id.
};

}  // namespace perfhost::profile

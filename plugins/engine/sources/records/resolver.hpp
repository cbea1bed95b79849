#pragma once

#include "engine/perfdata/reader.hpp"
#include "engine/sources/records/jit_sources.hpp"
#include "engine/sources/records/stored_names.hpp"
#include "engine/sources/records/stack_builder.hpp"

namespace perfhost::profile {

// Plays records in time order, and turns each sample into ids.
class Resolver {
 public:
  Resolver(const Host& host, perfdata::Reader& reader, const symbols::Origin& origin,
           Catalog& catalog, Names& names, const ReadSettings& settings);

  void play(std::span<const perfdata::TimedRecord> records, Batch& batch);
  // Puts each weight in place of its period. The settings must ask for details.
  void weigh_samples() { weighs_samples_ = true; }

  // These answer as of the last record that was played.
  const AddressSpace& kernel_space_at(std::uint64_t address) const {
    return locator_.kernel_space_at(address);
  }
  const Mapping* kernel_mapping_at(std::uint64_t address) const {
    return kernel_space_at(address).find(address);
  }
  const AddressSpace& space_of(const Thread& thread) {
    return *tasks_.task(thread.pid, thread.tid).space;
  }
  LocationId locate_in(const Thread& thread, std::uint64_t address) {
    return locator_.locate_anywhere(tasks_.task(thread.pid, thread.tid), address);
  }

  const StackBuilder& stacks() const { return stacks_; }

 private:
  template <kernel::ByteOrder Order>
  void play_in_order(std::span<const perfdata::TimedRecord> records, Batch& batch);
  void play_mapping(kernel::Record record, std::uint64_t time);
  void play_name(kernel::Record record, std::uint64_t time);
  void play_fork(kernel::Record record, std::uint64_t time);
  void play_other(kernel::Record record, std::uint64_t time);
  void play_sample(kernel::Record record, Batch& batch);
  void add_details(kernel::Record record, Batch& batch);
  void follow_jit(AddressSpace& space, std::uint64_t time, Batch& batch);

  const perfdata::Reader& reader_;
  Catalog& catalog_;
  Names& names_;
  const ReadSettings& settings_;
  TaskTable tasks_;
  KeptNames kept_;
  FileTable files_;
  JitSources jits_;
  AddressLocator locator_;
  StackBuilder stacks_;
  bool weighs_samples_ = false;
  // The last, by id and thread.
  boost::unordered_flat_map<std::pair<std::uint64_t, std::int32_t>, std::uint64_t> counter_values_;
};

}  // namespace perfhost::profile

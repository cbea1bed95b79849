#pragma once

#include "engine/perfdata/time_merge.hpp"
#include "engine/sources/records/sieve.hpp"
#include "engine/sources/records/slice.hpp"
#include "engine/sources/records/stack_builder.hpp"

namespace perfhost::sources {

// Turns the samples of slices into rows of ids, for one thread. It changes nothing that others see.
class SliceResolver {
 public:
  SliceResolver(const model::Catalog& catalog, const perfdata::EventIndex& events,
                const model::ReadSettings& settings, StackTables& tables)
      : metadata_(tables.metadata),
        events_(events),
        settings_(settings),
        locator_(catalog),
        stacks_(tables, locator_) {}

  // Fills the slice's rows of the batch.
  void fill(Slice& slice, model::Batch& batch, bool sorts);
  // Fills its own batch with those that it does not keep in running sums.
  void sift(Slice& slice);
  void flush_sums(model::Batch& batch) {
    if (sieve_) sieve_->sums().flush(batch);
  }

 private:
  using Setting = Slice::Setting;

  void start(Slice& slice, model::Batch& batch, std::uint32_t first_row);
  void finish();
  template <kernel::ByteOrder Order>
  void fill_in_order(bool sorts);

  void add_sample(kernel::Record sample, std::size_t stretch);
  void add_long_sample(kernel::Record sample, std::uint32_t event, const Setting& setting);
  void add_decoded(const DecodedSample& sample, const Setting& setting);
  void add_row(std::uint32_t event, const Setting& setting, const kernel::SampleHead& head,
               std::uint8_t mode);
  void leave_folded_frames(std::uint8_t mode, const kernel::Words& chain);
  void add_details(std::uint32_t event, std::uint8_t mode, const model::Spaces& spaces,
                   const kernel::SampleHead& head, const kernel::SampleTail& tail);

  const perfdata::Metadata& metadata_;
  const perfdata::EventIndex& events_;
  const model::ReadSettings& settings_;
  model::AddressLocator locator_;
  StackBuilder stacks_;
  perfdata::TimeMerge merge_;

  std::optional<Sieve> sieve_;

  // What is being filled.
  Slice* slice_ = nullptr;
  model::Batch* batch_ = nullptr;
  std::uint32_t first_row_ = 0;
  std::uint32_t next_row_ = 0;
  std::vector<model::AddressLocator::Query> places_;  // One a row.
  std::vector<std::uint32_t> repeated_rows_;          // Of the same sample as the row before.
};

}  // namespace perfhost::sources

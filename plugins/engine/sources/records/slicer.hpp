#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <set>

#include "engine/perfdata/metadata.hpp"
#include "engine/sources/records/slice.hpp"

namespace perfhost::sources {

// Gathers samples into slices, with copies of the address spaces of their moments. It follows what
// samples change themselves: the end of an exec, a JIT's code, and the counts of a group.
class Slicer {
 public:
  Slicer(const model::Catalog& catalog, model::ProcessHistory& history, model::GuestSpaces& guests,
         const perfdata::Metadata& metadata, const perfdata::EventIndex& events)
      : catalog_(catalog),
        history_(history),
        guests_(guests),
        metadata_(metadata),
        events_(events) {}

  void restart();
  void release() {
    restart();
    slices_.clear();
  }
  void add(perfdata::Stretch stretch);
  void add(const DecodedSample& sample);
  void end_slice() { is_open_ = false; }

  std::span<Slice> slices() { return std::span(slices_).first(used_); }
  std::uint32_t rows() const { return rows_; }
  bool has_guests() const { return has_guests_; }

 private:
  Slice& open_slice();
  bool is_steady(const model::Process& process, const perfdata::Stretch& stretch) const;
  void advance(model::Task& task, std::uint8_t mode, std::uint64_t time);
  Slice::Setting setting_of(model::Task& task, std::int32_t pid, bool in_guest);
  void add_gains(const perfdata::Stretch& sample, Slice::Setting& setting);
  void push(const perfdata::Stretch& stretch, const Slice::Setting& setting);

  const model::Catalog& catalog_;
  model::ProcessHistory& history_;
  model::GuestSpaces& guests_;
  const perfdata::Metadata& metadata_;
  const perfdata::EventIndex& events_;

  std::vector<Slice> slices_;
  std::size_t used_ = 0;
  bool is_open_ = false;
  std::uint32_t rows_ = 0;
  bool has_guests_ = false;

  std::deque<model::Process> processes_;
  boost::unordered_flat_map<std::uint32_t, const model::Process*> by_version_;
  std::deque<model::KernelSpace> kernels_;

  std::set<std::int32_t> guest_runners_;
  // The last, by id and thread.
  boost::unordered_flat_map<std::pair<std::uint64_t, std::int32_t>, std::uint64_t> counter_values_;
};

}  // namespace perfhost::sources

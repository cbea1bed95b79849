#include "engine/capture/count/stat_writer.hpp"

#include <algorithm>
#include <perfhost/plugin.hpp>
#include <set>

#include "engine/capture/count/stat_format.hpp"

namespace perfhost::counts {
namespace {

using kernel::ByteWriter;
using kernel::make_record;

// The kernel's ids would say nothing more, and an event that did not open has none.
std::uint64_t id_of(std::size_t event) { return event + 1; }

std::vector<events::Event> stored_events(const Setup& setup) {
  std::vector<events::Event> stored;
  stored.reserve(setup.events.size());
  for (const auto& event : setup.events) {
    stored.push_back({event.request.attributes, {id_of(stored.size())}, event.request.name});
  }
  return stored;
}

perfdata::Features with_stat_mark(perfdata::Features features) {
  features[perfdata::Feature::stat];
  return features;
}

std::string cpu_list(const std::set<int>& cpus) {
  constexpr std::uint16_t plain_list = 0;
  ByteWriter list;
  list.u16(plain_list).u16(static_cast<std::uint16_t>(cpus.size()));
  for (const int cpu : cpus) list.u16(static_cast<std::uint16_t>(cpu));
  return list.bytes();
}

std::set<int> cpus_of(const CountedEvent& event) {
  std::set<int> cpus;
  for (const auto& site : event.sites) cpus.insert(site.cpu);
  return cpus;
}

}  // namespace

StatWriter::StatWriter(kernel::FileDescriptor output, perfdata::Writer::Layout layout,
                       const Setup& setup, perfdata::Features features, Aggregation aggregation,
                       std::chrono::milliseconds interval)
    : writer_(std::move(output), layout, stored_events(setup),
              with_stat_mark(std::move(features))) {
  for (const auto& event : setup.events) {
    const auto update = [&](perfdata::EventUpdate what, const std::string& content) {
      writer_.write_records(
          make_record(perfdata::event_update_record, 0,
                      ByteWriter().u64(what).u64(id_of(sites_.size())).append(content).bytes()));
    };
    const auto& request = event.request;
    if (layout == perfdata::Writer::Layout::pipe)
      update(perfdata::event_update_name, ByteWriter().text(request.name).bytes());
    if (!request.unit.empty())
      update(perfdata::event_update_unit, ByteWriter().text(request.unit).bytes());
    if (request.scale != 1)
      update(perfdata::event_update_scale, ByteWriter().object(request.scale).bytes());
    if (!request.cpus.empty() && !event.sites.empty())
      update(perfdata::event_update_cpus, cpu_list(cpus_of(event)));
    // An event that has no counts in the file is read as not supported.
    sites_.push_back(event.is_supported() ? event.sites : std::vector<kernel::Site>());
  }
  write_maps(setup);
  // Versions of perf disagree on the numbers of the others.
  if (std::ranges::count(stored_aggregations, aggregation) == 0) aggregation = Aggregation::cpu;
  ByteWriter settings;
  settings.u64(3).u64(aggregation_setting);
  settings.u64(static_cast<std::uint64_t>(std::ranges::find(stored_aggregations, aggregation) -
                                          stored_aggregations.begin()));
  settings.u64(interval_setting)
      .u64(static_cast<std::uint64_t>(interval.count()))
      .u64(scale_setting)
      .u64(1);
  writer_.write_records(make_record(perfdata::stat_config_record, 0, settings.bytes()));
}

void StatWriter::write_maps(const Setup& setup) {
  std::set<int> cpus;
  for (const auto& event : setup.events) {
    if (!event.request.is_uncore) cpus.merge(cpus_of(event));
  }
  if (cpus.empty()) cpus.insert(kernel::any_cpu);
  auto names = setup.thread_names;
  if (names.empty()) names[kernel::any_thread];
  ByteWriter threads;
  threads.u64(names.size());
  for (auto& [tid, name] : names) {
    thread_numbers_.emplace(tid, thread_numbers_.size());
    name.resize(stored_thread_name_size);
    threads.object(std::int64_t{tid}).append(name);
  }
  if (threads.bytes().size() + kernel::record_header_size > kernel::largest_record_size) {
    throw Error("a recording of counts holds at most 2729 threads");
  }
  writer_.write_records(make_record(perfdata::thread_map_record, 0, threads.bytes()) +
                        make_record(perfdata::cpu_map_record, 0, cpu_list(cpus)));
}

void StatWriter::write(const Round& round, bool is_last) {
  std::string records;
  for (std::size_t event = 0; event < sites_.size(); ++event) {
    for (std::size_t index = 0; index < sites_[event].size(); ++index) {
      const auto site = sites_[event][index];
      const auto thread = thread_numbers_.find(site.tid);
      ByteWriter body;
      body.u64(id_of(event))
          .i32(site.cpu)
          .u32(thread != thread_numbers_.end() ? thread->second : 0);
      records +=
          make_record(perfdata::stat_record, 0, body.object(round.readings[event][index]).bytes());
    }
  }
  const auto end = ByteWriter().u64(is_last ? last_round : 0).object(round.elapsed.count()).bytes();
  writer_.write_records(records + make_record(perfdata::stat_round_record, 0, end));
}

}  // namespace perfhost::counts

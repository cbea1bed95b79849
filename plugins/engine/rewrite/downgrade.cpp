#include "engine/rewrite/downgrade.hpp"

#include <fmt/format.h>

#include "engine/perfdata/deferred_chains.hpp"
#include "engine/perfdata/encoder.hpp"

namespace perfhost::rewrite {
namespace {

// PERF_SAMPLE_BRANCH_COUNTERS, of Linux 6.8. It puts a word for each branch after the last.
constexpr std::uint64_t branch_counters = 1U << 19;

bool is_known_to_perf(std::uint32_t type) {
  return type <= PERF_RECORD_AUX_OUTPUT_HW_ID ||
         (type >= perfdata::first_tool_record && type <= perfdata::finished_init_record);
}

class Downgrade final : public Stage {
 public:
  explicit Downgrade(const Context& context) : context_(context) {}

  void take(const Item& item) override {
    const std::uint32_t type = item.record.type();
    if (type == PERF_RECORD_SAMPLE) return take_sample(item);
    if (is_known_to_perf(type)) return pass(item);
    ++left_out_[type];
  }

  void finish() override {
    for (const auto& [type, count] : left_out_) {
      context_.host.warn(
          fmt::format("{} records of the unknown type {} were left out", count, type));
    }
  }

 private:
  void take_sample(const Item& item) {
    const auto& sample = item.record;
    const auto& events = context_.reader.events();
    const std::uint32_t event = events.event_of(sample);
    if (event == perfdata::EventIndex::unknown) return;  // The reader warns of these.
    if ((context_.metadata().events[event].attributes.branch_sample_type & branch_counters) == 0) {
      return pass(item);
    }
    const auto branches = events.layout(event).tail(sample).branches;
    if (branches.size() == 0) return pass(item);
    std::string body(sample.body().rest());
    const auto end = branches.bytes().end() - sample.body().rest().begin();
    body.erase(static_cast<std::size_t>(end), branches.size() / 3 * 8);
    const auto shorter =
        perfdata::Encoder(sample.order()).append(body).record(sample.type(), sample.misc());
    pass({{shorter.data(), sample.order()}, item.time});
  }

  const Context& context_;
  std::map<std::uint32_t, std::uint64_t> left_out_;
};

}  // namespace

std::unique_ptr<Stage> make_downgrade(const Context& context) {
  return std::make_unique<Downgrade>(context);
}

events::Event downgraded(events::Event event) {
  event.attributes.branch_sample_type &= ~branch_counters;
  event.attributes = perfdata::without_deferring(event.attributes);
  return event;
}

std::string completed_topology(const perfdata::Metadata& metadata, std::string content) {
  constexpr std::size_t most_cpus = 1 << 16;
  auto counts = metadata.feature(perfdata::Feature::cpu_counts);
  kernel::ByteReader reader(content, metadata.order);
  try {
    const std::size_t cpus = counts ? std::min<std::size_t>(counts->u32(), most_cpus) : 0;
    for (int list = 0; list < 2; ++list) {
      for (std::uint32_t left = reader.u32(); left != 0; --left) reader.counted_text();
    }
    const bool has_places = reader.rest().size() >= 8 * cpus;
    if (has_places) reader.words(cpus);
    if (has_places && reader.rest().size() >= 8) return content;
    content.resize(content.size() - reader.rest().size());
    // Cores and sockets, no lists of dies, and the die of each CPU.
    return content.append(has_places ? 0 : 8 * cpus, '\xff')
        .append(4, '\0')
        .append(4 * cpus, '\xff');
  } catch (const kernel::MalformedData&) {
    return content;
  }
}

}  // namespace perfhost::rewrite

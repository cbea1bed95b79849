// Reads pprof's protocol buffer, as Go and many profiling services write it.
#include <fmt/format.h>

#include <perfhost/importer.hpp>

#include "locations.hpp"
#include "recognition.hpp"
#include "sample_types.hpp"
#include "thread_labels.hpp"

namespace perfhost::pprof {
namespace {

constexpr std::size_t most_depth = 1 << 16;

class SampleReader {
 public:
  SampleReader(const Import& import, const Tables& tables)
      : import_(import), tables_(tables), budget_(import.content().size()) {
    for (const auto& type : event_types(tables)) {
      events_.emplace_back(import.event(type.name, type.unit), type);
    }
  }

  void read(std::string_view sample) {
    stack_.clear();
    values_.clear();
    frame_count_ = 0;
    ThreadLabels labels;
    for (auto fields = fields_of(sample); fields.next();) {
      switch (fields.tag_and_type()) {
        case nested(Sample::location_id):
        case varint(Sample::location_id):
          take_numbers(fields, [&](std::uint64_t id) { add_frame(id); });
          break;
        case nested(Sample::value):
        case varint(Sample::value):
          take_numbers(fields, [&](std::uint64_t value) { add_value(value); });
          break;
        case nested(Sample::label):
          labels.read(tables_, take_bytes(fields));
          break;
        default:
          fields.skip();
      }
    }
    if (values_.size() != tables_.sample_types.size()) refuse_value_count();
    add_samples(labels.add_to(import_));
  }

 private:
  void add_frame(std::uint64_t id) {
    if (stack_.size() == most_depth) {
      throw Error(fmt::format("a stack has over {} frames", most_depth));
    }
    const auto location = locations_.at(id);
    stack_.push_back(location.id);
    frame_count_ += location.frame_count;
  }

  void add_value(std::uint64_t value) {
    if (values_.size() == tables_.sample_types.size()) refuse_value_count();
    if (value > INT64_MAX) {
      throw Error(
          fmt::format("a sample has the negative value {}. If this is the difference of two "
                      "profiles, give those to `perfhost diff`",
                      static_cast<std::int64_t>(value)));
    }
    values_.push_back(value);
  }

  [[noreturn]] void refuse_value_count() const {
    throw Error(fmt::format("a sample does not have one value for each of the {} sample types",
                            tables_.sample_types.size()));
  }

  void add_samples(std::uint32_t thread) {
    for (const auto& [event, type] : events_) {
      const std::uint64_t value = values_[type.value_position];
      const std::uint64_t count = type.count_position ? values_[*type.count_position] : 0;
      // A recording's samples may have a period of 0, and are samples still.
      if (value == 0 && (count == 0 || !type.has_own_count)) continue;
      budget_.spend(frame_count_ * sizeof(std::uint32_t));
      import_.sample({stack_, value, count, event, thread});
    }
  }

  const Import& import_;
  const Tables& tables_;
  Budget budget_;
  Locations locations_{import_, tables_, budget_};
  std::vector<std::pair<std::uint32_t, EventType>> events_;

  // Of the sample being read.
  std::vector<std::uint32_t> stack_;
  std::vector<std::uint64_t> values_;
  std::uint64_t frame_count_ = 0;
};

void read(const Import& import) try {
  const Tables tables(import.content());
  SampleReader reader(import, tables);
  for_each_nested(import.content(), Root::sample,
                  [&](std::string_view sample) { reader.read(sample); });
} catch (const protozero::end_of_buffer_exception&) {
  throw Error("it is cut short or damaged: a field ends early");
} catch (const protozero::exception& error) {
  throw Error(fmt::format("its protocol buffer is damaged ({})", error.what()));
}

}  // namespace
}  // namespace perfhost::pprof

PERFHOST_PLUGIN(perfhost::importer<perfhost::pprof::recognise, perfhost::pprof::read>(
    "pprof", "Profiles in pprof's format, such as Go's"))

// pprof's gzipped protocol buffer, with every name and line in it.
#include <unistd.h>

#include <algorithm>
#include <set>

#include "code_tables.hpp"
#include "support/samples/deflater.hpp"
#include "support/samples/events.hpp"
#include "support/samples/named_stacks.hpp"
#include "support/samples/one_recording.hpp"
#include "support/samples/text.hpp"
#include "support/samples/threads.hpp"
#include "support/stack_sums.hpp"

namespace perfhost::pprof {
namespace {

using samples::NamedStacks;

std::string_view unit_of(const Event& event) {
  if (samples::counts_nanoseconds(event)) return "nanoseconds";
  // The unit of a PMU's event is that of its count once scaled, which the periods are not.
  const bool is_of_periods = event.type == PERFHOST_IMPORTED_EVENT_TYPE || event.unit == "bytes";
  return is_of_periods && !event.unit.empty() ? event.unit : "count";
}

class PprofWriter {
 public:
  PprofWriter(const Output& output, const Profile& profile)
      : profile_(profile),
        gzip_(output.host(), samples::Deflater::Wrapping::gzip, 1,
              [output](std::string_view bytes) { output.write(bytes); }),
        code_(profile) {
    if (output.destination().empty() && isatty(STDOUT_FILENO) != 0) {
      throw UsageError("a pprof profile is not for a terminal: give -o");
    }
  }

  void write(const Samples& samples) {
    sums_.add(samples);
    for (const std::uint64_t time : std::span(samples.columns().time, samples.size())) {
      first_time_ = std::min(first_time_, time);
      last_time_ = std::max(last_time_, time);
    }
  }

  void end() {
    const auto sums = sums_.take();
    std::set<std::uint32_t> sampled;
    for (const auto& sum : sums) sampled.insert(sum.event);
    samples::require_few_events(sampled.size());
    events_.assign(sampled.begin(), sampled.end());
    if (events_.empty()) events_.push_back(0);
    write_header();
    NamedStacks tree(
        profile_, [&](std::uint32_t location) { return code_.location_id(location); },
        NamedStacks::Inlines::left_to_the_labeller);
    for (const auto& sum : sums) {
      write_sample(sum, tree.path(tree.add(sum.stack, sum.location)));
      if (bytes_.size() > 1 << 16) flush();
    }
    code_.write(root_);
    flush();
    gzip_.finish();
  }

 private:
  void flush() {
    gzip_.write(bytes_);
    bytes_.clear();
  }

  void write_type(Root field, std::string_view name, std::string_view unit) {
    Message<ValueType> type(root_, field);
    type.add_int64(ValueType::type, code_.string_id(name));
    type.add_int64(ValueType::unit, code_.string_id(unit));
  }

  // Each event has two values: its samples, and the sum of their periods.
  void write_header() {
    for (const std::uint32_t id : events_) {
      const auto event = profile_.event(id);
      const auto name = samples::valid_utf8(event.name);
      const auto unit = unit_of(event);
      write_type(Root::sample_type, events_.size() == 1 ? "samples" : name + "_samples", "count");
      write_type(Root::sample_type, name, unit);
      if (id != events_.front()) continue;
      write_type(Root::period_type, name, unit);
      root_.add_int64(Root::default_sample_type, code_.string_id(name));
    }
    if (last_time_ > first_time_) root_.add_uint64(Root::duration_nanos, last_time_ - first_time_);
    if (const auto program = profile_.fact("program"); !program.empty()) {
      root_.add_int64(Root::comment, code_.string_id(program));
    }
    for (const auto& note : profile_.notes()) {
      root_.add_int64(Root::comment, code_.string_id(samples::valid_utf8(note.line())));
    }
  }

  void write_sample(const StackSum& sum, std::span<const std::uint32_t> path) {
    Message<Sample> sample(root_, Root::sample);
    sample.add_packed_uint32(Sample::location_id, path.rbegin(), path.rend());
    values_.clear();
    for (const std::uint32_t event : events_) {
      values_.push_back(event == sum.event ? sum.weight.samples : 0);
      values_.push_back(event == sum.event ? sum.weight.period : 0);
    }
    sample.add_packed_uint64(Sample::value, values_.begin(), values_.end());
    for (const auto& [key, text] : labels_of(sum.thread())) {
      Message<Label> label(sample, Sample::label);
      label.add_int64(Label::key, key);
      label.add_int64(Label::text, text);
    }
  }

  using Labels = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

  // Even the numbers are text, since pprof would take a numeric label for a size.
  const Labels& labels_of(std::uint32_t id) {
    auto& labels = labels_[id];
    if (!labels.empty()) return labels;
    const auto thread = profile_.thread(id);
    if (samples::is_placeholder(thread)) return labels;
    const auto add = [&](std::string_view key, std::string_view text) {
      const std::uint32_t key_id = code_.string_id(key);
      labels.emplace_back(key_id, code_.string_id(text));
    };
    add("thread", thread.name);
    add("pid", std::to_string(thread.pid));
    add("tid", std::to_string(thread.tid));
    return labels;
  }

  Profile profile_;
  samples::Deflater gzip_;
  CodeTables code_;
  StackSums sums_;
  std::uint64_t first_time_ = UINT64_MAX;
  std::uint64_t last_time_ = 0;
  std::vector<std::uint32_t> events_;
  std::vector<std::uint64_t> values_;
  ById<Labels> labels_;
  std::string bytes_;
  Message<Root> root_{bytes_};
};

using PprofFormat = samples::OneRecording<PprofWriter, PERFHOST_FORMAT_SUMS>;

}  // namespace
}  // namespace perfhost::pprof

PERFHOST_PLUGIN(perfhost::format<perfhost::pprof::PprofFormat>(
    "pprof", "A profile for pprof and the services that read its format", ".pb.gz,.pprof"))

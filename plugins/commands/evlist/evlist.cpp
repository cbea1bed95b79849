#include <fmt/format.h>
#include <fmt/ranges.h>

#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>

#include "engine/events/attribute_text.hpp"
#include "engine/perfdata/reader.hpp"
#include "engine/perfdata/tracing_data.hpp"
#include "engine/tracepoints/tracepoints.hpp"
#include "support/printable.hpp"

namespace perfhost {
namespace {

struct Group {
  std::string name;
  std::size_t size = 0;
};

std::map<std::size_t, Group> groups_by_leader(const perfdata::Metadata& metadata) {
  std::map<std::size_t, Group> groups;
  auto reader = metadata.feature(perfdata::Feature::groups);
  if (!reader) return groups;
  for (std::uint32_t left = reader->u32(); left != 0; --left) {
    const auto name = reader->counted_text();
    auto& group = groups[reader->u32()];
    group = {std::string(name == "{anon_group}" ? "" : name), reader->u32()};
  }
  return groups;
}

std::string describe_fields(const perf_event_attr& attributes,
                            tracepoints::Tracepoints& tracepoints) {
  if (attributes.type != PERF_TYPE_TRACEPOINT) return "(not a tracepoint)";
  const auto* tracepoint = tracepoints.find(attributes.config);
  if (tracepoint == nullptr) return "(its format is not in the recording)";
  std::vector<std::string_view> names;
  for (const auto& field : tracepoint->own_fields()) names.push_back(field.name());
  return names.empty() ? "(no trace field)"
                       : fmt::format("trace_fields: {}", fmt::join(names, ","));
}

class EventList {
 public:
  static constexpr auto examples = "perfhost evlist -v";

  void declare(Options& options) {
    options.value("input,i", path_, "FILE", "The recording (default: perf.data; - is a pipe)");
    options.flag("force,f", force_, "Read a file that another user owns");
    options.flag("verbose,v", verbose_, "Show every attribute that is not zero");
    options.flag("freq,F", shows_rate_, "Show the frequency or period of sampling");
    options.flag("group,g", shows_groups_, "Show each group on one line");
    options.flag("trace-fields", shows_fields_, "Show the fields of each tracepoint");
  }

  int run(const Invocation& invocation) const {
    if (shows_groups_ && (verbose_ || shows_rate_ || shows_fields_)) {
      throw UsageError("-g cannot be combined with -v, -F or --trace-fields");
    }
    perfdata::Reader reader(perfdata::Input::open(path_, force_));
    // A pipe's writer would be cut off, and it may yet announce events.
    while (reader.metadata().is_pipe_format && !reader.next().empty()) {
    }
    const std::span events(reader.metadata().events);
    const auto formats = reader.metadata().feature(perfdata::Feature::tracing_data);
    tracepoints::Tracepoints tracepoints(shows_fields_ && formats
                                             ? perfdata::read_tracing_data(formats->rest())
                                             : tracepoints::TracingData());
    std::map<std::size_t, Group> groups;
    if (shows_groups_) groups = groups_by_leader(reader.metadata());
    for (std::size_t index = 0; index < events.size();) {
      const auto& group = groups[index];
      const auto size = std::clamp<std::size_t>(group.size, 1, events.size() - index);
      write_stdout(printable(size > 1 ? describe(group, events.subspan(index, size))
                                      : describe(events[index], tracepoints)) +
                   '\n');
      index += size;
    }
    for (const auto& warning : reader.warnings()) invocation.host.warn(warning);
    return 0;
  }

 private:
  static std::string describe(const Group& group, std::span<const events::Event> members) {
    std::vector<std::string_view> names;
    for (const auto& member : members) names.emplace_back(member.name);
    return fmt::format("{}{{{}}}", group.name, fmt::join(names, ","));
  }

  std::string describe(const events::Event& event, tracepoints::Tracepoints& tracepoints) const {
    const auto& attributes = event.attributes;
    std::vector<std::string> fields;
    if (verbose_) {
      for (const auto& field : events::describe_attributes(attributes)) {
        fields.push_back(fmt::format("{}: {}", field.name, field.value));
      }
    } else if (shows_rate_) {
      fields.push_back(fmt::format("sample_{}={}", attributes.freq ? "freq" : "period",
                                   attributes.sample_period));
    }
    if (shows_fields_) fields.push_back(describe_fields(attributes, tracepoints));
    return fields.empty() ? event.name : fmt::format("{}: {}", event.name, fmt::join(fields, ", "));
  }

  std::string path_;
  bool force_ = false;
  bool verbose_ = false;
  bool shows_rate_ = false;
  bool shows_groups_ = false;
  bool shows_fields_ = false;
};

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::command<perfhost::EventList>("evlist", "List the events of a recording"))

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>

#include "engine/events/attribute_text.hpp"
#include "engine/perfdata/reader.hpp"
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

class EventList {
 public:
  void declare(Options& options) {
    options.value("input,i", path_, "FILE", "The recording (default: perf.data; - is a pipe)");
    options.flag("force,f", force_, "Read a file that another user owns");
    options.flag("verbose,v", verbose_, "Show every attribute that is not zero");
    options.flag("freq,F", shows_rate_, "Show the frequency or period of sampling");
    options.flag("group,g", shows_groups_, "Show each group on one line");
  }

  int run(const Invocation& invocation) const {
    if (shows_groups_ && (verbose_ || shows_rate_)) {
      throw UsageError("-g cannot be combined with -v or -F");
    }
    perfdata::Reader reader(perfdata::Input::open(path_, force_));
    // A pipe's writer would be cut off, and it may yet announce events.
    while (reader.metadata().is_pipe_format && !reader.next().empty()) {
    }
    const std::span events(reader.metadata().events);
    std::map<std::size_t, Group> groups;
    if (shows_groups_) groups = groups_by_leader(reader.metadata());
    for (std::size_t index = 0; index < events.size();) {
      const auto& group = groups[index];
      const auto size = std::clamp<std::size_t>(group.size, 1, events.size() - index);
      write_stdout(printable(size > 1 ? describe(group, events.subspan(index, size))
                                      : describe(events[index])) +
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

  std::string describe(const events::Event& event) const {
    const auto& attributes = event.attributes;
    if (verbose_) {
      std::vector<std::string> fields;
      for (const auto& field : events::describe_attributes(attributes)) {
        fields.push_back(fmt::format("{}: {}", field.name, field.value));
      }
      return fmt::format("{}: {}", event.name, fmt::join(fields, ", "));
    }
    if (!shows_rate_) return event.name;
    return fmt::format("{}: sample_{}={}", event.name, attributes.freq ? "freq" : "period",
                       attributes.sample_period);
  }

  std::string path_;
  bool force_ = false;
  bool verbose_ = false;
  bool shows_rate_ = false;
  bool shows_groups_ = false;
};

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::command<perfhost::EventList>("evlist", "List the events of a recording"))

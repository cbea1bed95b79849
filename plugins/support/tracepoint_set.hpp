#pragma once

#include <fmt/format.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <optional>
#include <perfhost/options.hpp>
#include <perfhost/profile.hpp>
#include <span>

namespace perfhost {

// The tracepoints that a command reads. Fields are found by name, since kernels move them.
template <typename Kind>
class TracepointSet {
 public:
  struct Wanted {
    std::string_view name;
    Kind kind;
    std::string_view fields;  // A list. Those that some kernels lack end in '?'.
  };

  // Throws if the recording has one of them, but without times or without a field.
  TracepointSet(const Profile& profile, std::span<const Wanted> wanted) : profile_(profile) {
    for (std::uint32_t id = 0; id < profile.event_count(); ++id) {
      const auto event = profile.event(id);
      // The name may end in terms or modifiers.
      const auto name =
          event.name.substr(0, event.name.find_first_of(":/", event.name.find(':') + 1));
      const auto found = std::ranges::find(wanted, name, &Wanted::name);
      layouts_.push_back(found != wanted.end() ? layout_of(event, *found) : Layout{});
    }
  }

  bool has(Kind kind) const { return std::ranges::count(layouts_, kind, &Layout::kind) != 0; }

  std::optional<Kind> kind_of(const Sample& sample) const {
    return sample.event < layouts_.size() ? layouts_[sample.event].kind : std::nullopt;
  }

  // `position` is in the list of fields.
  std::optional<std::uint64_t> optional_number(const Sample& sample, std::size_t position) const {
    const auto index = layouts_[sample.event].fields[position];
    return index ? std::optional(profile_.field_value(sample, *index).integer) : std::nullopt;
  }
  std::uint64_t number(const Sample& sample, std::size_t position) const {
    return optional_number(sample, position).value_or(0);
  }
  std::string_view text(const Sample& sample, std::size_t position) const {
    const auto index = layouts_[sample.event].fields[position];
    return index ? profile_.field_value(sample, *index).bytes : "";
  }

 private:
  struct Layout {
    std::optional<Kind> kind;
    std::vector<std::optional<std::uint32_t>> fields;
  };

  Layout layout_of(const Event& event, const Wanted& wanted) const {
    constexpr std::uint64_t needed = PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW;
    if ((event.sample_type & needed) != needed)
      throw Error(fmt::format("the samples of {} lack their time, CPU or payload", wanted.name));
    Layout layout{wanted.kind};
    const auto described = profile_.fields(event.id);
    for (const auto& item : split_list(wanted.fields)) {
      const auto name = item.substr(0, item.find('?'));
      const auto field = std::ranges::find(described, name, &EventField::name);
      if (field == described.end() && name == item)
        throw Error(fmt::format("the recording describes no field '{}' of {}", name, wanted.name));
      layout.fields.push_back(field != described.end() ? std::optional(field->index)
                                                       : std::nullopt);
    }
    return layout;
  }

  Profile profile_;
  std::vector<Layout> layouts_;  // By event.
};

// The kernel's function at an address that a tracepoint gave, or else the address.
inline std::string kernel_function(const Profile& profile, std::uint32_t thread, std::uint64_t time,
                                   std::uint64_t address, bool with_offset) {
  const auto location = profile.locate(thread, time, address);
  const auto symbol = profile.symbol(location.symbol);
  if (symbol.unknown) return fmt::format("{:#x}", address);
  if (!with_offset) return std::string(symbol.name);
  return fmt::format("{}+{:#x}", symbol.name, location.address - symbol.start);
}

}  // namespace perfhost

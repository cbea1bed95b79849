#include "grouping/layout.hpp"

#include <algorithm>
#include <array>
#include <perfhost/options.hpp>
#include <perfhost/suggest.hpp>

namespace perfhost::grouping {
namespace {

constexpr std::string_view default_keys = "comm,dso,symbol";

constexpr auto measure_names =
    std::to_array<std::pair<std::string_view, Measure>>({{"overhead", Measure::overhead},
                                                         {"overhead_children", Measure::children},
                                                         {"sample", Measure::samples},
                                                         {"samples", Measure::samples},
                                                         {"period", Measure::period}});

void add_once(std::vector<Field>& fields, const std::vector<Field>& more) {
  for (const auto& field : more) {
    if (std::ranges::find(fields, field) == fields.end()) fields.push_back(field);
  }
}

KeyProvider load_key(const Host& host, const std::string& name) {
  try {
    return host.load<perfhost_sort_key>(PERFHOST_SORT_KEY_1, name);
  } catch (const Error&) {
    // The host knows plugins alone, so it cannot see that a measure was meant.
    for (const auto& [measure_name, measure] : measure_names) {
      if (edit_distance(name, measure_name) <= 1) {
        throw Error(unknown_name_message("sort key", name, {std::string(measure_name)}));
      }
    }
    throw;
  }
}

Field find_field(const Host& host, const std::string& name, std::vector<KeyProvider>& keys) {
  for (const auto& [measure_name, measure] : measure_names) {
    if (name == measure_name) return measure;
  }
  auto key = load_key(host, name);
  const auto index = static_cast<std::size_t>(
      std::ranges::find(keys, key.name, &KeyProvider::name) - keys.begin());
  if (index == keys.size()) keys.push_back(std::move(key));
  return index;
}

}  // namespace

Layout make_layout(const Host& host, const LayoutRequest& request) {
  Layout layout{.children = request.children};
  const auto parse = [&](std::string_view list) {
    if (list.starts_with('+')) list.remove_prefix(1);
    std::vector<Field> fields;
    for (const auto& name : split_list(list))
      add_once(fields, {find_field(host, name, layout.keys)});
    return fields;
  };
  const auto replaces_default = [](std::string_view list) {
    return !split_list(list).empty() && !list.starts_with('+');
  };

  std::vector<Field> keys;
  if (request.sort.starts_with('+') ||
      (!replaces_default(request.sort) && !replaces_default(request.fields))) {
    keys = parse(default_keys);
  }
  add_once(keys, parse(request.sort));

  if (!replaces_default(request.fields)) {
    if (request.children) layout.columns.emplace_back(Measure::children);
    layout.columns.emplace_back(Measure::overhead);
    // A share comes first in the order, unless the user gave it a place.
    for (const auto& share : layout.columns) {
      if (std::ranges::find(keys, share) == keys.end()) layout.order.push_back(share);
    }
    if (request.show_samples) layout.columns.emplace_back(Measure::samples);
  }
  add_once(layout.columns, parse(request.fields));
  if (request.show_samples) add_once(layout.columns, {Measure::samples});
  add_once(layout.columns, keys);
  add_once(layout.order, keys);
  add_once(layout.order, layout.columns);
  return layout;
}

}  // namespace perfhost::grouping

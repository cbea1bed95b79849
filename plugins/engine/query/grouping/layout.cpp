#include "engine/query/grouping/layout.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <functional>
#include <perfhost/options.hpp>
#include <utility>

#include "engine/query/grouping/key_lookup.hpp"
#include "engine/query/recording.hpp"

namespace perfhost::grouping {
namespace {

constexpr std::string_view default_keys = "comm,dso,symbol";
constexpr std::string_view default_branch_keys = "comm,dso_from,symbol_from,symbol_to,cycles";

void add_once(std::vector<Field>& fields, const std::vector<Field>& more) {
  for (const auto& field : more) {
    if (std::ranges::find(fields, field) == fields.end()) fields.push_back(field);
  }
}

// As in perf, a recording of tracepoints alone is grouped by their payloads.
std::string_view default_keys_of(query::Recording& recording, bool shows_raw_fields) {
  if (recording.description().is_imported) {
    const bool has_threads = std::ranges::any_of(
        recording.events(), [](const auto& event) { return event.has(PERF_SAMPLE_TID); });
    return has_threads                            ? default_keys
           : recording.catalog().files.size() > 1 ? "dso,symbol"
                                                  : "symbol";
  }
  bool has_payloads = false;
  for (std::uint32_t event = 0; event < recording.events().size(); ++event) {
    const auto& attributes = recording.events()[event].attributes;
    if (attributes.type == PERF_TYPE_SOFTWARE && attributes.config == PERF_COUNT_SW_DUMMY) continue;
    has_payloads =
        (attributes.sample_type & PERF_SAMPLE_RAW) != 0 && recording.tracepoint(event) != nullptr;
    if (!has_payloads) break;
  }
  if (!has_payloads) return default_keys;
  return shows_raw_fields ? "trace_fields" : "trace";
}

bool replaces_default(std::string_view list) {
  return !split_list(list).empty() && !list.starts_with('+');
}

class LayoutMaker {
 public:
  LayoutMaker(const Host& host, const perfhost_profile* profile, std::string_view usual_keys,
              const LayoutRequest& request)
      : host_(host),
        profile_(profile),
        usual_keys_(request.usual_keys.empty() ? usual_keys : request.usual_keys),
        request_(request) {}

  Layout make() {
    if (request_.hierarchy && !request_.fields.empty())
      throw UsageError("--hierarchy and --fields cannot be combined");
    const auto keys = choose_keys();
    const auto fields = parse(request_.fields);
    const bool has_branch_key = layout_.has_key_on(PERFHOST_DEPENDS_ON_BRANCH);
    layout_.branches = request_.branches.value_or(has_branch_key);
    if (has_branch_key && !layout_.branches)
      throw UsageError("a key on branches cannot go with --no-branch-stack");
    layout_.leading_member = request_.leading_member;
    layout_.children = request_.children && !layout_.branches && !request_.hierarchy;
    if (!replaces_default(request_.fields)) add_shares(keys);
    add_once(layout_.columns, fields);
    add_asked_measures();
    add_once(layout_.columns, keys);
    add_once(layout_.order, keys);
    add_once(layout_.order, layout_.columns);
    if (request_.hierarchy) {
      if (layout_.keys.empty()) throw UsageError("--hierarchy needs a sort key");
      // Each line shows the keys of its own level alone, so nothing can be aligned after them.
      std::ranges::stable_partition(layout_.columns, std::not_fn(is_key));
    } else {
      layout_.levels.clear();
    }
    return std::move(layout_);
  }

 private:
  std::vector<Field> choose_keys() {
    const auto& sort = request_.sort;
    std::vector<Field> keys;
    if (sort.starts_with('+') || (!replaces_default(sort) && !replaces_default(request_.fields))) {
      keys = parse(request_.branches == true ? default_branch_keys : usual_keys_);
    }
    add_once(keys, parse(sort));
    if (request_.show_parent) add_once(keys, parse("parent"));
    return keys;
  }

  void add_shares(const std::vector<Field>& keys) {
    if (layout_.children) layout_.columns.emplace_back(Measure::children);
    layout_.columns.emplace_back(Measure::overhead);
    // A share comes first in the order, unless the user gave it a place.
    for (const auto& share : layout_.columns) {
      if (std::ranges::find(keys, share) == keys.end()) layout_.order.push_back(share);
    }
    add_asked_measures();
  }

  void add_asked_measures() {
    if (request_.show_modes) add_once(layout_.columns, {Measure::kernel, Measure::user});
    if (request_.show_modes && request_.shows_guests)
      add_once(layout_.columns, {Measure::guest_kernel, Measure::guest_user});
    if (request_.show_samples) add_once(layout_.columns, {Measure::samples});
    if (request_.show_period) add_once(layout_.columns, {Measure::period});
  }

  std::vector<Field> find_fields(const std::string& name) {
    std::vector<std::string> measures;
    const auto lower = boost::to_lower_copy(name);
    for (const auto& [measure_name, measure] : measure_names) {
      if (lower == measures.emplace_back(measure_name)) return {measure};
    }
    std::vector<Field> fields;
    auto& keys = layout_.keys;
    for (auto& key : find_keys(host_, profile_, name, std::move(measures))) {
      const auto index = static_cast<std::size_t>(std::ranges::find(keys, key) - keys.begin());
      if (index == keys.size()) keys.push_back(std::move(key));
      fields.emplace_back(index);
    }
    return fields;
  }

  // Each new key starts a level, unless it follows another between braces.
  std::vector<Field> parse(std::string_view list) {
    if (list.starts_with('+')) list.remove_prefix(1);
    const auto unbalanced = [&] {
      return UsageError("the braces in '" + std::string(list) + "' do not pair up");
    };
    std::vector<Field> fields;
    bool in_braces = false;
    bool joins_level = false;
    for (auto name : split_list(list)) {
      if (name.starts_with('{')) {
        if (std::exchange(in_braces, true)) throw unbalanced();
        name.erase(0, 1);
      }
      const bool closes = name.ends_with('}');
      if (closes) name.pop_back();
      if (!name.empty()) add_once(fields, find_fields(name));
      if (auto& levels = layout_.levels; levels.size() < layout_.keys.size()) {
        levels.resize(layout_.keys.size(),
                      levels.empty() ? 1 : levels.back() + (joins_level ? 0 : 1));
        joins_level = in_braces;
      }
      if (closes && !std::exchange(in_braces, false)) throw unbalanced();
      joins_level = joins_level && in_braces;
    }
    if (in_braces) throw unbalanced();
    return fields;
  }

  const Host& host_;
  const perfhost_profile* profile_;
  std::string_view usual_keys_;
  const LayoutRequest& request_;
  Layout layout_;
};

}  // namespace

bool Layout::has_key_on(std::uint32_t dependency) const {
  return std::ranges::any_of(
      keys, [&](const KeyProvider& key) { return key.table.depends_on == dependency; });
}

bool Layout::has_modes() const {
  return std::ranges::any_of(order, [](const Field& field) {
    const auto* measure = std::get_if<Measure>(&field);
    return measure != nullptr && *measure >= Measure::kernel;
  });
}

Layout Layout::for_events(std::span<const std::uint32_t> events) const {
  Layout kept{.children = children, .branches = branches, .leading_member = leading_member};
  std::vector<std::optional<std::size_t>> new_indexes(keys.size());
  std::uint32_t old_level = 0;
  std::uint32_t new_level = 0;
  for (std::size_t key = 0; key < keys.size(); ++key) {
    if (const auto event = keys[key].event; event && std::ranges::count(events, *event) == 0)
      continue;
    new_indexes[key] = kept.keys.size();
    kept.keys.push_back(keys[key]);
    if (levels.empty()) continue;
    if (std::exchange(old_level, levels[key]) != levels[key]) ++new_level;
    kept.levels.push_back(new_level);
  }
  const auto copy = [&](const std::vector<Field>& from, std::vector<Field>& to) {
    for (const auto& field : from) {
      if (!is_key(field)) {
        to.push_back(field);
      } else if (const auto index = new_indexes[std::get<std::size_t>(field)]) {
        to.emplace_back(*index);
      }
    }
  };
  copy(order, kept.order);
  copy(columns, kept.columns);
  // A table of nothing but another event's keys would have no column.
  if (kept.columns.empty()) kept.columns.emplace_back(Measure::overhead);
  return kept;
}

Layout make_layout(query::Recording& recording, const LayoutRequest& request) {
  return LayoutMaker(recording.host(), recording.profile(),
                     default_keys_of(recording, request.shows_raw_fields), request)
      .make();
}

Layout make_layout(const Host& host, const LayoutRequest& request) {
  return LayoutMaker(host, nullptr, default_keys, request).make();
}

}  // namespace perfhost::grouping

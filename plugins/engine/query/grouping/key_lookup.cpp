#include "engine/query/grouping/key_lookup.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <perfhost/options.hpp>
#include <perfhost/suggest.hpp>

namespace perfhost::grouping {
namespace {

std::vector<KeyProvider> members_of(const KeyProvider& family, const Host& host,
                                    const perfhost_profile* profile, const std::string& typed) {
  struct Visitor {
    const KeyProvider& family;
    std::vector<KeyProvider> members;
  } visitor{family};
  const auto visit = [](void* self, const perfhost_key_member* foreign) {
    return guarded([&] {
      auto& [whole, members] = *static_cast<Visitor*>(self);
      const auto given = received(foreign);
      auto& member = members.emplace_back(whole);
      member.name = view(given.name);
      member.heading = view(given.heading);
      if (whole.table.depends_on != PERFHOST_DEPENDS_ON_THREAD) member.event = given.event;
      member.table.column_type = given.column_type;
    });
  };
  if (profile != nullptr && family.table.list_members != nullptr)
    family.call(&perfhost_sort_key::list_members, host.get(), profile, typed.c_str(), &visitor,
                visit);
  return std::move(visitor.members);
}

std::vector<KeyProvider> ask_families(const Host& host, const perfhost_profile* profile,
                                      const std::string& typed) {
  std::vector<KeyProvider> all;
  for (const auto& provider : host.providers()) {
    if (std::string_view(provider.interface_id) != PERFHOST_SORT_KEY_1 ||
        std::string_view(provider.selector) != PERFHOST_KEY_FAMILY || provider.problem != nullptr)
      continue;
    auto members = members_of(host.load<perfhost_sort_key>(PERFHOST_SORT_KEY_1, provider.name),
                              host, profile, typed);
    if (!typed.empty() && !members.empty()) return members;
    all.insert(all.end(), members.begin(), members.end());
  }
  return all;
}

bool is_whole_name(const Host& host, const std::string& typed) {
  return std::ranges::any_of(host.providers(), [&](const perfhost_provider& provider) {
    return provider.interface_id == std::string_view(PERFHOST_SORT_KEY_1) &&
           (provider.name == typed || std::ranges::count(split_list(provider.aliases), typed) != 0);
  });
}

// The host knows providers alone, so it cannot see that one of these was meant.
void suggest_others(const Host& host, const perfhost_profile* profile, const std::string& typed,
                    std::vector<std::string> others) {
  std::erase_if(others, [&](const std::string& name) { return edit_distance(typed, name) > 1; });
  for (const auto& member : ask_families(host, profile, "")) others.push_back(member.name);
  if (nearest_names(typed, others).empty()) return;
  for (const auto& provider : host.providers()) {
    if (std::string_view(provider.interface_id) != PERFHOST_SORT_KEY_1) continue;
    if (provider.name == typed) return;  // It failed to load, which is the better news.
    others.emplace_back(provider.name);
  }
  std::ranges::sort(others);
  others.erase(std::ranges::unique(others).begin(), others.end());
  throw Error(unknown_name_message("sort key", typed, others));
}

}  // namespace

std::vector<KeyProvider> find_keys(const Host& host, const perfhost_profile* profile,
                                   const std::string& typed, std::vector<std::string> others) {
  // A field's whole name outranks the start of a key's.
  auto keys =
      is_whole_name(host, typed) ? std::vector<KeyProvider>() : ask_families(host, profile, typed);
  if (!keys.empty()) return keys;
  try {
    keys.emplace_back(host.load<perfhost_sort_key>(PERFHOST_SORT_KEY_1, typed));
  } catch (const Error&) {
    // A plugin's key or a tracepoint's field may have capitals, so those come first.
    if (const auto lower = boost::to_lower_copy(typed); lower != typed)
      return find_keys(host, profile, lower, std::move(others));
    suggest_others(host, profile, typed, std::move(others));
    throw;
  }
  const auto family = keys.front();
  if (family.table.list_members == nullptr) return keys;
  keys = members_of(family, host, profile, family.name);
  if (keys.empty()) throw Error("the recording has nothing for the sort key '" + family.name + "'");
  return keys;
}

}  // namespace perfhost::grouping

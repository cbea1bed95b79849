// A key for each label of a selection from a store.
#include <perfhost/labels.hpp>
#include <perfhost/sort_key.hpp>

#include "support/printable.hpp"

namespace {

constexpr std::string_view family = "label";
// It reaches a label that has the name of another key, such as "cpu".
constexpr std::string_view prefix = "label.";

std::string heading_of(std::string name) {
  if (!name.empty() && name[0] >= 'a' && name[0] <= 'z') name[0] = static_cast<char>(name[0] - 32);
  return perfhost::printable(name);
}

class LabelKey {
 public:
  static std::vector<perfhost::KeyMember> members(const perfhost::Profile& profile,
                                                  const perfhost::Host& host,
                                                  std::string_view typed) {
    if (!is_from_store(profile)) return {};
    std::vector<perfhost::KeyMember> all;
    for (const auto& name : perfhost::StoreLabels(host, profile).names()) {
      const bool has_prefix = typed == std::string(prefix) + name;
      if (typed.empty() || typed == family || typed == name || has_prefix)
        all.push_back(
            {0, PERFHOST_COLUMN_TEXT, has_prefix ? std::string(typed) : name, heading_of(name)});
    }
    return all;
  }

  LabelKey(const perfhost::Profile& profile, const perfhost::Host& host,
           const perfhost::KeyMember& member)
      : labels_(host, profile),
        name_(member.name.substr(member.name.starts_with(prefix) ? prefix.size() : 0)) {
    labels_.keep_apart(name_);
  }

  std::string value(const perfhost::Thread& thread) const {
    const auto text = labels_.value(thread.id, name_);
    return text.empty() ? "-" : perfhost::printable(text);
  }

 private:
  perfhost::StoreLabels labels_;
  std::string name_;
};

}  // namespace

PERFHOST_PLUGIN(perfhost::sort_key_family<LabelKey>(
    family, "All labels of a store. Each is a key too, such as host, service or label.cpu"))

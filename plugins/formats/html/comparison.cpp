#include "comparison.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <set>

namespace perfhost::html {
namespace {

using Key = std::array<std::string_view, 4>;
using KeyOf = Key (*)(const FunctionEntry& function, std::string_view file);

std::string_view source_file(const FunctionEntry& function) {
  return std::string_view(function.source_path).substr(function.source_path.rfind('/') + 1);
}

Key whole_key(const FunctionEntry& function, std::string_view file) {
  return {file, function.source_name, function.parameters, function.source_path};
}

// Ever looser, since a function may move to another folder or file, or change its parameters. The
// last is for GCC, which gives an inlined static function no scope.
constexpr auto looser_keys = std::to_array<KeyOf>(
    {[](const FunctionEntry& each, std::string_view file) {
       return Key{file, each.source_name, each.parameters, source_file(each)};
     },
     [](const FunctionEntry& each, std::string_view file) {
       return Key{file, each.source_name, each.parameters};
     },
     [](const FunctionEntry& each, std::string_view file) {
       return Key{file, each.source_name, source_file(each)};
     },
     [](const FunctionEntry& each, std::string_view file) { return Key{file, each.source_name}; },
     [](const FunctionEntry& each, std::string_view file) {
       return Key{file, each.own_name, source_file(each)};
     }});

class Matcher {
 public:
  Matcher(std::span<const FunctionEntry> functions, std::span<const FileEntry> files)
      : functions_(functions), files_(files), sets_(functions.size()) {
    for (const auto& function : functions) {
      (function.recording == 0 ? first_files_ : later_files_).insert(files[function.file].name);
    }
    std::map<Key, std::size_t> seen;
    for (std::size_t id = 0; id < functions.size(); ++id) {
      const auto key = whole_key(functions[id], file_of(functions[id]));
      sets_.union_set(id, seen.try_emplace(key, id).first->second);
    }
    for (const auto key_of : looser_keys) match_by(key_of, key_of == looser_keys.back());
  }

  std::size_t set_of(std::size_t id) { return sets_.find_set(id); }

 private:
  // Two builds of a program often have two names, and JIT code is filed under its process. So the
  // files that only one side has count as one.
  std::string_view file_of(const FunctionEntry& function) const {
    const std::string_view name = files_[function.file].name;
    return first_files_.contains(name) && later_files_.contains(name) ? name : "";
  }

  // Only where the key leaves no doubt: each of the two recordings has one function of it.
  void match_by(KeyOf key_of, bool needs_inlined) {
    std::map<Key, std::map<std::size_t, std::set<std::size_t>>> by_key_and_recording;
    std::set<std::pair<std::size_t, std::size_t>> present;  // Sets and recordings.
    for (std::size_t id = 0; id < functions_.size(); ++id) {
      const auto& each = functions_[id];
      by_key_and_recording[key_of(each, file_of(each))][each.recording].insert(set_of(id));
      present.emplace(set_of(id), each.recording);
    }
    for (const auto& [key, by_recording] : by_key_and_recording) {
      const auto& [first, baselines] = *by_recording.begin();
      if (first != 0 || baselines.size() != 1) continue;
      const std::size_t baseline = *baselines.begin();
      for (const auto& [recording, sets] : by_recording) {
        const std::size_t later = *sets.begin();
        if (sets.size() != 1 || present.contains({baseline, recording}) ||
            present.contains({later, 0})) {
          continue;
        }
        if (!needs_inlined || lacks_scope(baseline) || lacks_scope(later))
          sets_.union_set(baseline, later);
      }
    }
  }

  bool lacks_scope(std::size_t id) const {
    const auto& function = functions_[id];
    return function.kind == "inlined" && function.source_name == function.own_name;
  }

  std::span<const FunctionEntry> functions_;
  std::span<const FileEntry> files_;
  std::set<std::string_view> first_files_, later_files_;
  boost::disjoint_sets_with_storage<> sets_;
};

}  // namespace

std::vector<std::uint32_t> match_functions(std::vector<FunctionEntry>& functions,
                                           std::span<const FileEntry> files) {
  Matcher matcher(functions, files);
  std::vector<FunctionEntry> merged;
  std::vector<std::uint32_t> ids;
  Memo by_set;
  for (const auto& function : functions) {
    ids.push_back(by_set.get(static_cast<std::uint32_t>(matcher.set_of(ids.size())), [&] {
      merged.push_back(function);
      return merged.size() - 1;
    }));
    auto& whole = merged[ids.back()];
    if (whole.kind == "inlined") whole.kind = function.kind;
    if (function.source_name.size() > whole.source_name.size())
      whole.source_name = function.source_name;
  }
  // Each recording has named its own functions apart, and knew nothing of the others'.
  std::map<std::pair<std::string_view, std::string_view>, std::vector<FunctionEntry*>> by_name;
  for (auto& each : merged) by_name[{files[each.file].name, each.source_name}].push_back(&each);
  for (const auto& [name, namesakes] : by_name) {
    for (auto* function : namesakes) {
      const auto count = [&](auto part) {
        return std::ranges::count(namesakes, std::invoke(part, *function),
                                  [&](const auto* each) { return std::invoke(part, *each); });
      };
      const auto overloads = count(&FunctionEntry::parameters);
      function->name = function->source_name;
      if (overloads != std::ssize(namesakes)) function->name += function->parameters;
      if (overloads == 1 || function->source_path.empty()) continue;
      function->name.append(" (")
          .append(count(source_file) == 1 ? source_file(*function) : function->source_path)
          .append(")");
    }
  }
  functions = std::move(merged);
  return ids;
}

}  // namespace perfhost::html

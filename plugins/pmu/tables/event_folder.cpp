#include "event_folder.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <perfhost/plugin.hpp>
#include <perfhost/suggest.hpp>

#include "facts.hpp"
#include "json_entry.hpp"
#include "map_file.hpp"
#include "perfmon.hpp"
#include "text_file.hpp"

namespace perfhost::pmu_tables {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> json_files_in(const fs::path& folder) {
  std::error_code error;
  const fs::directory_iterator items(folder, error);
  if (error) throw Error(fmt::format("{}: {}", folder.string(), error.message()));
  std::vector<fs::path> files;
  std::uintmax_t bytes = 0;
  for (const auto& item : items) {
    // Editors leave hidden files, and metricgroups.json holds only a sentence for each group.
    const auto name = boost::to_lower_copy(item.path().filename().string());
    if (name.starts_with('.') || name.ends_with("metricgroups.json")) continue;
    if (!name.ends_with(".json")) continue;
    bytes += size_of(item);
    files.push_back(item);
  }
  check_size(folder, bytes);
  std::ranges::sort(files);
  return files;
}

std::string label_of(const nlohmann::json& object, std::size_t number) {
  for (const char* field : {"EventName", "MetricName", "ArchStdEvent"}) {
    const auto name = object.find(field);
    if (name != object.end() && name->is_string() && !name->get<std::string>().empty()) {
      return fmt::format("{:.200}", name->get<std::string>());
    }
  }
  return fmt::format("entry {}", number);
}

// Puts the file and the entry before the cause of any failure.
void for_each_object(const fs::path& file, auto visit) {
  auto objects = read_json(file);
  if (!objects.is_array()) {
    throw Error(fmt::format("{}: a table is a JSON array of events and metrics", file.string()));
  }
  std::size_t number = 0;
  for (auto& object : objects) {
    ++number;
    try {
      if (!object.is_object()) throw Error("it is not a JSON object");
      visit(object);
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}: {}", file.string(), label_of(object, number), error.what()));
    }
  }
}

// Gathers the entries of one table, in which a name has one meaning.
class Definitions {
 public:
  void add(Entry entry, const fs::path& file) {
    const Key key(entry.is_metric, boost::to_lower_copy(entry.name), entry.pmu, entry.identifier);
    const auto [first, is_new] = origins_.try_emplace(key, entries_.size(), &file);
    if (is_new) return entries_.push_back(std::move(entry));
    // Linux's own tables repeat some entries, and give two metrics of the i.MX 95 one name.
    const auto& [index, first_file] = first->second;
    if (entries_[index].definition == entry.definition) return;
    if (entry.is_metric && !entry.identifier.empty()) return;
    throw Error(fmt::format("a duplicate name: {} defines it otherwise", first_file->string()));
  }

  Entries take() { return std::move(entries_); }

 private:
  using Key = std::tuple<bool, std::string, std::string, std::string>;

  Entries entries_;
  std::map<Key, std::pair<std::size_t, const fs::path*>> origins_;
};

}  // namespace

EventFolder::EventFolder(fs::path root) : root_(std::move(root)) {
  if (!fs::is_directory(root_)) throw Error(fmt::format("{} is not a folder", root_.string()));
  if (!fs::exists(root_ / "mapfile.csv")) {
    throw Error(fmt::format(
        "{} has no mapfile.csv. Name the folder that holds it, such as pmu-events/arch/x86",
        root_.string()));
  }
  add_map_file(root_ / "mapfile.csv");
}

void EventFolder::add_map_file(const fs::path& file) { read_map_file(file, root_, mappings_); }

Model EventFolder::model(const Mapping& mapping) {
  Model model{mapping};
  for (const auto& [path, core_pmu] : mapping.perfmon_files) {
    const auto file = read_json(root_ / path);
    try {
      std::ranges::move(perfmon_entries(file, core_pmu), back_inserter(model.entries));
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", (root_ / path).string(), error.what()));
    }
  }
  for (const auto* paths : {&mapping.tables, &system_tables()}) {
    for (const auto& path : *paths) std::ranges::copy(table(path), back_inserter(model.entries));
  }
  return model;
}

const Entries& EventFolder::table(const std::string& path) {
  if (const auto known = tables_.find(path); known != tables_.end()) return known->second;
  const auto place = root_ / path;
  Entries entries;
  if (fs::is_directory(place)) {
    entries = read_json_files(json_files_in(place));
  } else {
    entries = path.ends_with(facts_extension) ? read_facts(place) : read_json_files({place});
  }
  if (entries.empty()) throw Error(fmt::format("{}: it has no event or metric", place.string()));
  return tables_[path] = std::move(entries);
}

Entries EventFolder::read_json_files(const std::vector<fs::path>& files) {
  Definitions definitions;
  for (const auto& file : files) {
    std::string topic = file.stem();
    std::ranges::replace(topic, '-', ' ');
    for_each_object(file, [&](const nlohmann::json& object) {
      for (auto& entry : entries_of(fields_of(object), topic)) {
        definitions.add(std::move(entry), file);
      }
    });
  }
  return definitions.take();
}

Fields EventFolder::fields_of(const nlohmann::json& object) {
  const auto name = Fields(object).text("ArchStdEvent");
  if (name.empty()) return Fields(object);
  const auto& standard = standard_entries();
  const auto found = standard.find(boost::to_lower_copy(name));
  if (found != standard.end()) return Fields(object, &found->second);
  std::vector<std::string> names;
  names.reserve(standard.size());
  for (const auto& [known, fields] : standard) names.push_back(known);
  throw Error("among the JSON files beside mapfile.csv, " +
              unknown_name_message("ArchStdEvent", name, names));
}

const std::map<std::string, nlohmann::json>& EventFolder::standard_entries() {
  if (standard_entries_) return *standard_entries_;
  std::map<std::string, nlohmann::json> entries;
  for (const auto& file : json_files_in(root_)) {
    for_each_object(file, [&](nlohmann::json& object) {
      const Fields fields(object);
      auto name = fields.text("EventName");
      if (name.empty()) name = fields.text("MetricName");
      if (!name.empty()) entries.try_emplace(boost::to_lower_copy(name), std::move(object));
    });
  }
  return standard_entries_.emplace(std::move(entries));
}

const std::vector<std::string>& EventFolder::system_tables() {
  if (system_tables_) return *system_tables_;
  std::vector<std::string> paths;
  const auto options = fs::directory_options::skip_permission_denied;
  for (const auto& item : fs::recursive_directory_iterator(root_, options)) {
    const auto& path = item.path();
    if ((path.filename() == "sys" && item.is_directory() && !json_files_in(item).empty()) ||
        (path.parent_path().filename() == "sys" && path.extension() == facts_extension)) {
      paths.push_back(path.lexically_relative(root_));
    }
  }
  std::ranges::sort(paths);
  return system_tables_.emplace(std::move(paths));
}

}  // namespace perfhost::pmu_tables

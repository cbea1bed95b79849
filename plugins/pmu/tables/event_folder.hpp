#pragma once

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "fields.hpp"
#include "model.hpp"

namespace perfhost::pmu_tables {

// A folder of pmu-events JSON. Only its mapfile.csv is read at once, and the rest on demand.
// A bad table throws an Error that names the file, the entry and the cause.
class EventFolder {
 public:
  explicit EventFolder(std::filesystem::path root);

  // Adds the rows of a map file that lies elsewhere.
  void add_map_file(const std::filesystem::path& file);

  // In the order in which they are tried.
  const std::vector<Mapping>& mappings() const { return mappings_; }

  // The mapping's tables, and then those of every folder named sys.
  Model model(const Mapping& mapping);

  // A folder or a file within the root.
  const Entries& table(const std::string& path);
  const std::vector<std::string>& system_tables();

 private:
  Entries read_json_files(const std::vector<std::filesystem::path>& files);
  Fields fields_of(const nlohmann::json& object);
  const std::map<std::string, nlohmann::json>& standard_entries();

  std::filesystem::path root_;
  std::vector<Mapping> mappings_;
  std::map<std::string, Entries> tables_;
  std::optional<std::map<std::string, nlohmann::json>> standard_entries_;
  std::optional<std::vector<std::string>> system_tables_;
};

}  // namespace perfhost::pmu_tables

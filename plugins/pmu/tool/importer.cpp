#include "tool/importer.hpp"

#include <fmt/format.h>

#include <perfhost/plugin.hpp>

#include "tables/facts.hpp"

namespace perfhost::pmu_tables {

std::map<std::string, std::string> import_facts(EventFolder& folder,
                                                const std::vector<std::string>& prefixes) {
  std::map<std::string, std::string> files;
  std::string rows;
  for (const auto& [pattern, tables] : folder.mappings()) {
    for (const auto& path : tables) {
      const auto starts_path = [&](const std::string& prefix) { return path.starts_with(prefix); };
      if (!prefixes.empty() && std::ranges::none_of(prefixes, starts_path)) continue;
      const auto text = facts_text(folder.table(path));
      if (text.empty()) continue;
      const auto name = std::filesystem::path(path).stem().string().append(facts_extension);
      if (files.try_emplace(name, text).first->second != text) {
        throw Error(fmt::format("two tables would both be written to {}", name));
      }
      const auto* quote = pattern.find_first_of(",;") == std::string::npos ? "" : "\"";
      rows += fmt::format("{0}{1}{0},,{2},core\n", quote, pattern, name);
    }
  }
  if (rows.empty()) throw Error("no table with core events was chosen");
  files["mapfile.csv"] = "Family-model,Version,Filename,EventType\n" + rows;
  return files;
}

}  // namespace perfhost::pmu_tables

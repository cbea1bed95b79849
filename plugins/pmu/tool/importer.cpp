#include "importer.hpp"

#include <fmt/format.h>

#include <perfhost/plugin.hpp>

#include "pmu/tables/facts.hpp"

namespace perfhost::pmu_tables {

bool is_chosen(const std::string& path, const std::vector<std::string>& prefixes) {
  return prefixes.empty() || std::ranges::any_of(prefixes, [&](const auto& prefix) {
           return path.starts_with(prefix);
         });
}

std::map<std::string, std::string> import_facts(EventFolder& folder,
                                                const std::vector<std::string>& prefixes) {
  std::map<std::string, std::string> files;
  const auto add = [&](const std::string& path, const std::string& name) {
    const auto text = is_chosen(path, prefixes) ? facts_text(folder.table(path)) : "";
    if (!text.empty() && files.try_emplace(name, text).first->second != text)
      throw Error(fmt::format("two tables would both be written to {}", name));
    return !text.empty();
  };
  std::string rows;
  for (const auto& mapping : folder.mappings()) {
    for (const auto& path : mapping.tables) {
      const auto name = std::filesystem::path(path).stem().string().append(facts_extension);
      const auto* quote = mapping.pattern.find_first_of(",;") == std::string::npos ? "" : "\"";
      if (add(path, name))
        rows += fmt::format("{0}{1}{0},,{2},core\n", quote, mapping.pattern, name);
    }
  }
  if (rows.empty()) throw Error("no table with events was chosen");
  for (const auto& path : folder.system_tables()) {
    const auto chip = std::filesystem::path(path).parent_path().filename().string();
    add(path, fmt::format("sys/{}{}", chip.empty() ? "chip" : chip, facts_extension));
  }
  files["mapfile.csv"] = "Family-model,Version,Filename,EventType\n" + rows;
  return files;
}

}  // namespace perfhost::pmu_tables

#include "engine/probes/source_text.hpp"

#include <filesystem>
#include <perfhost/plugin.hpp>

namespace perfhost::probes {

annotation::SourceFile open_source(SourceIndex& sources, const Entry& unit, std::string_view path,
                                   const std::string& folder) {
  const std::string whole =
      (std::filesystem::path(unit.text(DW_AT_comp_dir)) / path).lexically_normal();
  std::vector<std::string> candidates;
  const auto rooted = "/" + whole;
  for (std::size_t slash = 0; !folder.empty() && slash != std::string::npos;
       slash = rooted.find('/', slash + 1)) {
    candidates.push_back(folder + rooted.substr(slash));
  }
  return {whole, std::move(candidates), sources.stamp_of(unit, path)};
}

std::optional<std::string> line_of(annotation::SourceFile& file, std::uint32_t number) {
  auto text = file.line(number);
  if (file.is_missing() && file.refusal().empty()) {
    throw Error("cannot read " + file.path() + ": name the folder of the sources with -s");
  }
  return text;
}

}  // namespace perfhost::probes

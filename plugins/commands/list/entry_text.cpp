#include "entry_text.hpp"

#include <fmt/format.h>

#include "support/text_scanner.hpp"

namespace perfhost::listing {
namespace {

constexpr std::size_t page_width = 80;

std::string in_brackets(std::string_view paragraph) {
  std::string text;
  std::string line = "       [";
  bool is_first = true;
  for (TextScanner words(paragraph); !words.rest().empty(); is_first = false) {
    const auto word = words.word();
    if (!is_first && line.size() + word.size() + 2 > page_width) {
      text += line + '\n';
      line = "       ";
    }
    line.append(is_first ? "" : " ").append(word);
  }
  return is_first ? "" : text + line + "]\n";
}

std::string describe(const Entry& entry, const Detail& detail) {
  const bool is_under_heading = entry.kind == Kind::table || entry.kind == Kind::metric;
  const auto names = entry.alias.empty() ? entry.name : entry.name + " OR " + entry.alias;
  auto text = is_under_heading ? fmt::format("  {}\n", names)
                               : fmt::format("  {:<50} [{}]\n", names, label_of(entry));
  auto about =
      detail.descriptions && !entry.description.empty() ? entry.description : entry.summary;
  if (is_under_heading && !entry.pmu.empty() && entry.pmu != "cpu" &&
      !entry.pmu.starts_with("armv")) {
    about += (about.empty() || about.ends_with('.') ? " Unit: " : ". Unit: ") + entry.pmu;
  }
  if (detail.summaries || detail.descriptions) text += in_brackets(about);
  if (detail.encodings && !entry.encoding.empty()) text += "        " + entry.encoding + '\n';
  return text;
}

}  // namespace

std::string describe_entries(std::span<const Entry> entries, const Detail& detail, bool by_group) {
  std::string text;
  std::map<std::string, std::string> metrics_by_group;
  std::vector<std::string> topics;
  for (const auto& entry : entries) {
    if (entry.kind == Kind::metric) {
      const auto groups =
          by_group && !entry.topics.empty() ? entry.topics : std::vector<std::string>(1);
      for (const auto& group : groups) metrics_by_group[group] += describe(entry, detail);
      continue;
    }
    if (entry.topics != topics)
      text += entry.topics.empty() ? "\n" : "\n" + entry.topics.front() + ":\n";
    topics = entry.topics;
    text += describe(entry, detail);
  }
  if (const auto loose = metrics_by_group.extract("")) text += "\nMetrics:\n\n" + loose.mapped();
  if (!metrics_by_group.empty()) text += "\nMetric Groups:\n";
  for (const auto& [group, metrics] : metrics_by_group)
    text += fmt::format("\n{}:\n{}", group, metrics);
  return text;
}

}  // namespace perfhost::listing

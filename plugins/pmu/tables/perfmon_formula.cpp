#include "perfmon_formula.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <map>
#include <nlohmann/json.hpp>
#include <span>

#include "fields.hpp"

namespace perfhost::pmu_tables {
namespace {

using Spellings = std::map<std::string, std::string, std::less<>>;

// What Intel's own tools know by these names, in lower case.
const Spellings& own_words() {
  static const Spellings words = {
      {"perf_metrics.retiring", R"(topdown\-retiring)"},
      {"perf_metrics.bad_speculation", R"(topdown\-bad\-spec)"},
      {"perf_metrics.frontend_bound", R"(topdown\-fe\-bound)"},
      {"perf_metrics.backend_bound", R"(topdown\-be\-bound)"},
      {"perf_metrics.heavy_operations", R"(topdown\-heavy\-ops)"},
      {"perf_metrics.branch_mispredicts", R"(topdown\-br\-mispredict)"},
      {"perf_metrics.fetch_latency", R"(topdown\-fetch\-lat)"},
      {"perf_metrics.memory_bound", R"(topdown\-mem\-bound)"},
      {"topdown.slots:perf_metrics", "slots"},
      {"tsc", "msr@tsc@"},
      {"system_tsc_freq", "#system_tsc_freq"},
      {"durationtimeinseconds", "duration_time"},
      {"durationtimeinmilliseconds", "(1000 * duration_time)"},
      {"hyperthreading_on", "#smt_on"},
      {"threads_per_core", "(#num_cpus_online / #num_cores)"},
      {"cores_per_socket", "(#num_cores / #num_packages)"},
      {"socket_count", "#num_packages"},
      {"chas_per_socket", "source_count(unc_cha_clockticks)"},
      {"system.sockets[0].cpus.count * system.socket_count", "#num_cpus_online"},
      {"if", "if"},
      {"else", "else"},
      {"min", "min"},
      {"max", "max"}};
  return words;
}

bool is_number(std::string_view word) {
  return !word.empty() && word.front() >= '0' && word.front() <= '9';
}

// As in "UOPS_ISSUED.ANY:c1:e1" or "INST_RETIRED.ANY_P:SUP".
std::optional<std::string> spell_event(const std::string& name) {
  constexpr auto terms = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"c", "cmask"},
       {"e", "edge"},
       {"eq", "eq"},
       {"i", "inv"},
       {"u", "umask"},
       {"ocr_msr_val=", "offcore_rsp"}});
  std::vector<std::string> parts;
  boost::split(parts, name, boost::is_any_of(":"));
  std::string list;
  std::string modifier;
  for (const auto& part : std::span(parts).subspan(1)) {
    const std::size_t digit = std::min(part.find_first_of("0123456789"), part.size());
    const auto* term = std::ranges::find(terms, part.substr(0, digit),
                                         [](const auto& each) { return each.first; });
    if (part == "sup" || part == "user") {
      modifier = part == "sup" ? "k" : "u";
    } else if (term != terms.end() && digit != part.size()) {
      list.append(list.empty() ? "" : "\\,").append(term->second).append("\\=").append(part, digit);
    } else {
      return std::nullopt;
    }
  }
  if (!list.empty()) return parts.front() + "@" + list + "@" + modifier;
  return modifier.empty() ? parts.front() : parts.front() + ":" + modifier;
}

Spellings spell_aliases(const nlohmann::json& metric) {
  Spellings aliases;
  for (const std::string kind : {"Events", "Constants"}) {
    const auto list = metric.find(kind);
    if (list == metric.end() || !list->is_array()) continue;
    for (const auto& each : *list) {
      if (!each.is_object()) continue;
      const auto name = boost::to_lower_copy(Fields(each).text("Name"));
      const auto own = own_words().find(name);
      const auto spelled = own != own_words().end() ? std::optional(own->second)
                           : kind == "Events"       ? spell_event(name)
                           : is_number(name)        ? std::optional(name)
                                                    : std::nullopt;
      if (spelled) aliases[boost::to_lower_copy(Fields(each).text("Alias"))] = *spelled;
    }
  }
  return aliases;
}

}  // namespace

std::optional<std::string> perfmon_formula(const nlohmann::json& metric) {
  constexpr auto word_letters = "abcdefghijklmnopqrstuvwxyz0123456789_.";
  constexpr std::size_t longest_formula = 1 << 20;
  const auto text = boost::to_lower_copy(Fields(metric).text("Formula"));
  if (text.find_first_of("=[#") != std::string::npos) return std::nullopt;
  const auto aliases = spell_aliases(metric);
  std::string formula;
  for (std::string_view rest = text; !rest.empty() && formula.size() < longest_formula;) {
    const auto word = rest.substr(0, rest.find_first_not_of(word_letters));
    if (word.empty() || is_number(word)) {
      formula += word.empty() ? rest.substr(0, 1) : word;
    } else if (const auto alias = aliases.find(word); alias != aliases.end()) {
      formula += alias->second;
    } else if (const auto own = own_words().find(word); own != own_words().end()) {
      formula += own->second;
    } else {
      return std::nullopt;
    }
    rest.remove_prefix(std::max<std::size_t>(word.size(), 1));
  }
  // A top-down formula that divides it by the time means the ticks of the whole run.
  if (Fields(metric).text("Category") == "TMA" &&
      formula.find("duration_time") != std::string::npos)
    boost::replace_all(formula, "#system_tsc_freq", "(#system_tsc_freq * duration_time)");
  return formula.size() < longest_formula ? std::optional(formula) : std::nullopt;
}

}  // namespace perfhost::pmu_tables

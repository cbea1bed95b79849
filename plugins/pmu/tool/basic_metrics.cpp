#include "basic_metrics.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/split.hpp>
#include <nlohmann/json.hpp>
#include <perfhost/plugin.hpp>
#include <regex>

#include "pmu/tables/json_entry.hpp"
#include "pmu/tables/text_file.hpp"

namespace perfhost::pmu_tables {
namespace {

bool defines(const Model& model, bool is_metric, std::string_view name, std::string_view pmu) {
  return std::ranges::any_of(model.entries, [&](const Entry& entry) {
    return entry.name.size() == name.size() && entry.is_metric == is_metric && entry.pmu == pmu &&
           boost::iequals(entry.name, name);
  });
}

bool defines_uncore(const Model& model, std::string_view name) {
  return std::ranges::any_of(model.entries, [&](const Entry& entry) {
    return !entry.is_metric && entry.name == name && !is_core(entry.pmu);
  });
}

bool has_table(const Model& model, std::string_view name) {
  return std::ranges::any_of(
      model.mapping.tables, [&](const std::filesystem::path& path) { return path.stem() == name; });
}

class BasicMetrics {
 public:
  BasicMetrics(const nlohmann::json& file, Missing missing, std::span<Model> models)
      : families_(file.value("Families", nlohmann::json::object())),
        kernel_events_(file.value("KernelEvents", std::vector<std::string>())),
        missing_(missing),
        models_(models) {}

  void add(const nlohmann::json& shared) {
    for (const auto& [targets, formula] : shared.at("Formulas").items()) {
      const auto own = formula.is_object() ? formula : nlohmann::json{{"MetricExpr", formula}};
      add_to(targets, entries_of(Fields(own, &shared), "").at(0));
    }
  }

 private:
  // A target is a family, a table, or one kind of core of a table: "alderlake/cpu_atom".
  void add_to(const std::string& targets, Entry metric) {
    std::vector<std::string> words;
    for (const auto& word : boost::split(words, targets, boost::is_space())) {
      if (families_.contains(word)) {
        add_to(families_.at(word), metric);
        continue;
      }
      const auto table = word.substr(0, word.find('/'));
      metric.pmu = word == table ? "" : word.substr(table.size() + 1);
      bool found = false;
      for (auto& model : models_) {
        if (!has_table(model, table)) continue;
        found = true;
        add_to(model, metric);
      }
      if (!found) lack(fmt::format("{}: there is no table {}", metric.name, table));
    }
  }

  // On a hybrid CPU each event is tied to the metric's kind of core.
  void add_to(Model& model, Entry metric) const {
    if (defines(model, true, metric.name, metric.pmu)) return;
    std::string formula;
    const auto& text = metric.definition;
    for (std::sregex_token_iterator piece(text.begin(), text.end(), names_, {-1, 0}), end;
         piece != end; ++piece) {
      const auto name = boost::erase_all_copy(piece->str(), "\\");
      if (!std::regex_match(piece->str(), names_) || std::regex_match(name, language_) ||
          defines(model, true, name, metric.pmu) || defines_uncore(model, name)) {
        formula += *piece;
      } else if (const auto event = name.substr(0, name.find(','));
                 defines(model, false, event, metric.pmu) ||
                 std::ranges::count(kernel_events_, name) != 0) {
        const auto pmu = metric.pmu.empty() && event != name ? "cpu" : metric.pmu;
        formula += pmu.empty() ? *piece : fmt::format("{}@{}@", pmu, piece->str());
      } else {
        return lack(
            fmt::format("{}: {} has no event {}", metric.name, model.mapping.tables.front(), name));
      }
    }
    metric.definition = formula;
    model.entries.push_back(std::move(metric));
  }

  void lack(const std::string& message) const {
    if (missing_ == Missing::refuse) throw Error(message);
  }

  std::regex names_{R"((?:[#\w.]|\\.)+)"};
  std::regex language_{
      R"([#\d].*|if|else|min|max|d_ratio|strcmp_cpuid_str|source_count|duration_time)"};
  nlohmann::json families_;
  std::vector<std::string> kernel_events_;
  Missing missing_;
  std::span<Model> models_;
};

}  // namespace

void add_basic_metrics(const std::filesystem::path& file, Missing missing,
                       std::span<Model> models) {
  const auto content = read_json(file);
  try {
    BasicMetrics metrics(content, missing, models);
    for (const auto& fields : content.at("Metrics")) metrics.add(fields);
  } catch (const std::exception& error) {
    throw Error(fmt::format("{}: {}", file.string(), error.what()));
  }
}

}  // namespace perfhost::pmu_tables

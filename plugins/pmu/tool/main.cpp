// perfhost-pmu-tables: the tool behind perfhost_add_pmu_plugin, and the importer of config/pmu.
#include <fmt/format.h>

#include <boost/program_options.hpp>
#include <fstream>
#include <iostream>
#include <perfhost/plugin.hpp>

#include "basic_metrics.hpp"
#include "c_source.hpp"
#include "importer.hpp"

namespace perfhost::pmu_tables {
namespace {

namespace po = boost::program_options;

constexpr std::string_view usage =
    R"(Usage: perfhost-pmu-tables source FOLDER FILE --name NAME [OPTION]...
       perfhost-pmu-tables import FOLDER OUTPUT_FOLDER [OPTION]...

FOLDER holds pmu-events JSON and a mapfile.csv.

source writes the C source of a plugin.
  --name NAME              The plugin's name
  --summary TEXT           Its line in `perfhost plugins list`
  --metrics FILE           Add basic metrics, whose events must all exist
  --optional-metrics FILE  Add those basic metrics whose events exist

import writes the names, encodings and periods of the events.

Both take:
  --only PREFIX            Take the tables whose paths start so. May be repeated
  --more-cpus FILE         More rows for mapfile.csv
)";

struct Options {
  std::string folder, output, more_cpus, name, summary, metrics, optional_metrics;
  std::vector<std::string> only;
};

Options parse(bool importing, const std::vector<std::string>& arguments) {
  Options options;
  po::options_description known;
  auto add = known.add_options();
  add("folder", po::value(&options.folder)->required());
  add("output", po::value(&options.output)->required());
  add("more-cpus", po::value(&options.more_cpus));
  add("only", po::value(&options.only));
  if (!importing) {
    add("name", po::value(&options.name)->required());
    add("summary", po::value(&options.summary)->default_value("Events and metrics of some CPUs"));
    add("metrics", po::value(&options.metrics));
    add("optional-metrics", po::value(&options.optional_metrics));
  }
  po::positional_options_description operands;
  operands.add("folder", 1).add("output", 1);
  po::variables_map values;
  po::store(po::command_line_parser(arguments).options(known).positional(operands).run(), values);
  po::notify(values);
  return options;
}

void write_file(const std::filesystem::path& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << text).flush()) {
    throw Error(fmt::format("{}: {}", path.string(), std::strerror(errno)));
  }
}

void write_source(EventFolder& folder, const Options& options) {
  std::vector<Model> models;
  for (const auto& mapping : folder.mappings()) models.push_back(folder.model(mapping));
  if (!options.metrics.empty()) add_basic_metrics(options.metrics, Missing::refuse, models);
  if (!options.optional_metrics.empty()) {
    add_basic_metrics(options.optional_metrics, Missing::leave_out, models);
  }
  std::erase_if(models, [&](const Model& model) {
    return !options.only.empty() &&
           std::ranges::none_of(model.mapping.tables,
                                [&](const auto& path) { return is_chosen(path, options.only); });
  });
  if (models.empty()) throw Error("--only matches no table");
  write_file(options.output, c_source(models, options.name, options.summary));
}

void write_facts(EventFolder& folder, const Options& options) {
  const auto files = import_facts(folder, options.only);
  const std::filesystem::path output = options.output;
  std::filesystem::create_directories(output);
  if (equivalent(output, options.folder)) throw Error("the output would replace mapfile.csv");
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((output / name).parent_path());
    write_file(output / name, text);
  }
}

int run(std::string_view mode, const std::vector<std::string>& arguments) {
  if (mode != "source" && mode != "import") {
    const bool asked = mode == "--help" || mode == "-h";
    (asked ? std::cout : std::cerr) << usage;
    return asked ? 0 : 2;
  }
  const bool importing = mode == "import";
  const auto options = parse(importing, arguments);
  EventFolder folder(options.folder);
  if (!options.more_cpus.empty()) folder.add_map_file(options.more_cpus);
  (importing ? write_facts : write_source)(folder, options);
  return 0;
}

}  // namespace
}  // namespace perfhost::pmu_tables

int main(int count, char** arguments) {
  try {
    return perfhost::pmu_tables::run(count > 1 ? arguments[1] : "",
                                     {arguments + std::min(count, 2), arguments + count});
  } catch (const std::exception& error) {
    std::cerr << "perfhost-pmu-tables: " << error.what() << '\n';
    return 1;
  }
}

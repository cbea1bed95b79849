#include "c_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "pmu/tables/packer.hpp"

namespace perfhost::pmu_tables {
namespace {

constexpr std::string_view source_form = R"(/* Written by perfhost-pmu-tables. Do not edit. */
#include <packed_tables.h>

#pragma GCC diagnostic ignored "-Woverlength-strings"

static const char text[] =
{text};

static const perfhost_packed_entry entries[] = {{
{entries}}};

static const uint32_t members[] = {{
{members}
}};

static const perfhost_packed_model models[] = {{
{models}}};

static perfhost_status describe(const perfhost_pmu_request* request) {{
  const perfhost_packed_tables tables = {{text, entries, members, models, {model_count}}};
  const perfhost_status success = {{0, NULL}};
  perfhost_describe_packed(&tables, request);
  return success;
}}

static const perfhost_pmu pmu = {{.size = sizeof(pmu), .describe = describe}};

#define PROVIDERS(PROVIDE) PROVIDE(PERFHOST_PMU_1 " " {selector}, {name}, {summary}, &pmu)
PERFHOST_C_PLUGIN(PROVIDERS)
)";

// A line for each string in the text. Question marks are escaped because of trigraphs.
std::string literal(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char byte : text) {
    if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?') {
      quoted += static_cast<char>(byte);
    } else {
      quoted += fmt::format("\\{:03o}", byte);
    }
    if (byte == '\0') quoted += "\"\n\"";
  }
  return quoted + '"';
}

std::string initializer(const perfhost_packed_entry& entry) {
  const std::array numbers{entry.is_metric,  entry.flags,    entry.name,      entry.pmu,
                           entry.definition, entry.category, entry.summary,   entry.description,
                           entry.unit,       entry.device,   entry.identifier};
  return fmt::format("{{{},{}}},\n", fmt::join(numbers, ","), entry.scale);
}

std::string initializer(const perfhost_packed_model& model) {
  return fmt::format("{{{},{},{}}},\n", model.pattern, model.first_member, model.member_count);
}

std::string initializers(const auto& items) {
  std::string text;
  for (const auto& item : items) text += initializer(item);
  return text;
}

}  // namespace

std::string c_source(std::span<const Model> models, std::string_view name,
                     std::string_view summary) {
  std::string selector;
  for (const auto& model : models)
    selector += (selector.empty() ? "" : "|") + model.mapping.pattern;
  const auto packed = pack(models);
  return fmt::format(source_form, fmt::arg("text", literal(packed.text)),
                     fmt::arg("entries", initializers(packed.entries)),
                     fmt::arg("members", fmt::join(packed.members, ",\n")),
                     fmt::arg("models", initializers(packed.models)),
                     fmt::arg("model_count", models.size()),
                     fmt::arg("selector", literal("(" + selector + ")")),
                     fmt::arg("name", literal(name)), fmt::arg("summary", literal(summary)));
}

}  // namespace perfhost::pmu_tables

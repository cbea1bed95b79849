#include "fields.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <nlohmann/json.hpp>
#include <perfhost/plugin.hpp>

namespace perfhost::pmu_tables {
namespace {

std::uint64_t parse_number(std::string_view field, const std::string& text) {
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  const char* end = text.data() + text.size();
  std::uint64_t value = 0;
  const auto result =
      std::from_chars(text.data() + (hexadecimal ? 2 : 0), end, value, hexadecimal ? 16 : 10);
  if (result.ec != std::errc() || result.ptr != end) {
    throw Error(
        fmt::format("{} is '{:.80}', which is not a whole number of at most 64 bits", field, text));
  }
  return value;
}

// Ignoring "Umask" as an unknown field would count the wrong event.
void refuse_other_case(const nlohmann::json& object, std::string_view field) {
  for (const auto& [key, value] : object.get_ref<const nlohmann::json::object_t&>()) {
    if (key.size() == field.size() && boost::iequals(key, field)) {
      throw Error(fmt::format("the field {} is spelled {}", key, field));
    }
  }
}

}  // namespace

const nlohmann::json* Fields::find(std::string_view field) const {
  for (const auto* object : {own_, standard_}) {
    if (object == nullptr) continue;
    if (const auto value = object->find(field); value != object->end()) return &*value;
    refuse_other_case(*object, field);
  }
  return nullptr;
}

std::string Fields::text(std::string_view field) const {
  const auto* value = find(field);
  if (value == nullptr || value->is_null()) return {};
  if (value->is_string()) return boost::trim_copy(value->get_ref<const std::string&>());
  if (value->is_boolean()) return value->get<bool>() ? "1" : "0";
  if (value->is_number_float()) return fmt::to_string(value->get<double>());
  if (value->is_number()) return value->dump();
  throw Error(fmt::format("{} is an {}, where a string belongs", field, value->type_name()));
}

std::optional<std::uint64_t> Fields::first_number(std::string_view field) const {
  const auto list = text(field);
  if (list.empty()) return std::nullopt;
  std::vector<std::string> items;
  boost::split(items, list, boost::is_any_of(","));
  std::optional<std::uint64_t> first;
  for (const auto& item : items)
    first = first.value_or(parse_number(field, boost::trim_copy(item)));
  return first;
}

std::optional<std::uint64_t> Fields::number(std::string_view field) const {
  const auto digits = text(field);
  if (digits.empty()) return std::nullopt;
  return parse_number(field, digits);
}

}  // namespace perfhost::pmu_tables

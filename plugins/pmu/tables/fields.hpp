#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace perfhost::pmu_tables {

// The fields of one JSON object, over those of the standard entry that it names.
// A field that is null or empty is absent. One of the wrong kind throws.
class Fields {
 public:
  explicit Fields(const nlohmann::json& own, const nlohmann::json* standard = nullptr)
      : own_(&own), standard_(standard) {}

  std::string text(std::string_view field) const;

  // In decimal, or in hexadecimal after 0x. Of a list such as "0xB7, 0xBB", the first.
  std::optional<std::uint64_t> first_number(std::string_view field) const;
  std::optional<std::uint64_t> number(std::string_view field) const;
  bool flag(std::string_view field) const { return number(field).value_or(0) != 0; }

 private:
  const nlohmann::json* find(std::string_view field) const;

  const nlohmann::json* own_;
  const nlohmann::json* standard_;
};

}  // namespace perfhost::pmu_tables

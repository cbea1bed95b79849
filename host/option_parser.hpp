#pragma once

#include <perfhost/command.h>

#include <cstdint>
#include <optional>
#include <perfhost/plugin.hpp>
#include <span>
#include <string>
#include <vector>

namespace perfhost::host {

struct Option {
  std::string long_name;
  char short_name = '\0';
  std::uint32_t value_kind = PERFHOST_VALUE_NONE;
  std::string value_name;
  std::string help;
};

struct OptionUse {
  std::uint32_t option = 0;
  std::optional<std::string> value;
  bool negated = false;

  bool operator==(const OptionUse&) const = default;
};

struct ParsedArguments {
  std::vector<OptionUse> uses;
  std::vector<std::string> rest;  // The arguments that are no options.
};

enum class Order { options_first, mixed };

class UnknownOption : public UsageError {
 public:
  UnknownOption(const std::string& typed, const std::string& hint)
      : UsageError("unknown option " + typed + hint), spelling(typed) {}

  std::string spelling;  // With its dashes.
};

// Parses by perf's rules. Throws UsageError.
ParsedArguments parse_arguments(std::span<const Option> options,
                                const std::vector<std::string>& arguments,
                                Order order = Order::options_first);

}  // namespace perfhost::host

#include "option_parser.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <climits>
#include <map>
#include <perfhost/plugin.hpp>
#include <perfhost/suggest.hpp>

namespace perfhost::host {
namespace {

namespace po = boost::program_options;
using Tokens = std::vector<std::string>;

std::string negation_of(const std::string& name) {
  return name.starts_with("no-") ? name.substr(3) : "no-" + name;
}

// Boost knows the spellings and matches their prefixes. We tell it where perf's values begin and
// end, since its own rules refuse `-F -pid` and would take the workload for an optional value.
class Parser {
 public:
  Parser(std::span<const Option> options, Order order) : options_(options), order_(order) {
    for (std::uint32_t index = 0; index < options.size(); ++index) {
      const auto& option = options[index];
      if (!option.long_name.empty()) add(option.long_name, {.option = index});
      if (option.short_name != '\0') add({',', option.short_name}, {.option = index});
    }
    for (std::uint32_t index = 0; index < options.size(); ++index) {
      const auto& option = options[index];
      if (option.long_name.empty() || option.value_kind == PERFHOST_VALUE_REQUIRED) continue;
      add(negation_of(option.long_name), {.option = index, .negated = true});
    }
  }

  ParsedArguments parse(const Tokens& arguments) const {
    ParsedArguments result;
    const auto parsed = po::command_line_parser(arguments)
                            .options(description_)
                            .extra_style_parser([this](Tokens& tokens) { return take(tokens); })
                            .run();
    for (const auto& option : parsed.options) {
      if (option.string_key.empty()) {
        result.rest.push_back(option.value.front());
        continue;
      }
      auto& use = result.uses.emplace_back(meanings_.at(option.string_key));
      if (!option.value.empty()) use.value = option.value.front();
    }
    return result;
  }

 private:
  void add(const std::string& spelling, const OptionUse& meaning) {
    const auto key = spelling.starts_with(',') ? "-" + spelling.substr(1) : spelling;
    if (!meanings_.emplace(key, meaning).second) return;
    if (value_kind(key) == PERFHOST_VALUE_NONE) {
      description_.add_options()(spelling.c_str(), "");
    } else {
      description_.add_options()(spelling.c_str(), po::value<std::string>()->implicit_value(""));
    }
  }

  std::uint32_t value_kind(const std::string& key) const {
    const auto& meaning = meanings_.at(key);
    return meaning.negated ? std::uint32_t{PERFHOST_VALUE_NONE}
                           : options_[meaning.option].value_kind;
  }

  std::vector<po::option> take(Tokens& tokens) const {
    const std::string token = tokens.front();
    const bool is_option = token.size() >= 2 && token.front() == '-';
    if (!is_option && order_ == Order::options_first) return take_rest(tokens);
    tokens.erase(tokens.begin());
    if (!is_option) return {argument(token)};
    if (token == "--") return take_rest(tokens);
    if (token.starts_with("--")) return {take_long(token.substr(2), tokens)};
    return take_shorts(token, tokens);
  }

  static po::option argument(const std::string& token) {
    po::option option("", Tokens{token});
    // This position is how Boost marks what follows "--", which no option may claim.
    option.position_key = INT_MAX;
    return option;
  }

  static std::vector<po::option> take_rest(Tokens& tokens) {
    std::vector<po::option> rest;
    for (const auto& token : std::exchange(tokens, {})) rest.push_back(argument(token));
    return rest;
  }

  po::option take_long(const std::string& text, Tokens& following) const {
    const auto equals = text.find('=');
    const auto key = resolve_long(text.substr(0, equals));
    if (equals == std::string::npos) return with_detached_value(key, "--" + key, following);
    if (value_kind(key) == PERFHOST_VALUE_NONE) {
      throw UsageError(fmt::format("option --{} takes no value", key));
    }
    return {key, {text.substr(equals + 1)}};
  }

  std::string resolve_long(const std::string& typed) const {
    try {
      const auto* match = typed.empty() ? nullptr : description_.find_nothrow(typed, true);
      if (match != nullptr && !match->long_name().empty()) return match->long_name();
    } catch (const po::ambiguous_option& error) {
      throw UsageError(fmt::format("option --{} is ambiguous: it could be --{}", typed,
                                   fmt::join(error.alternatives(), " or --")));
    }
    Tokens names;
    for (const auto& [key, meaning] : meanings_) names.push_back(key);
    const auto nearest = nearest_names(typed, names);
    const bool has_none = nearest.empty() || nearest.front().starts_with('-');
    throw UnknownOption("--" + typed, has_none ? "" : ". Did you mean --" + nearest.front() + "?");
  }

  std::vector<po::option> take_shorts(const std::string& token, Tokens& following) const {
    std::vector<po::option> taken;
    for (std::size_t position = 1; position < token.size(); ++position) {
      const std::string key{'-', token[position]};
      if (!meanings_.contains(key)) throw UnknownOption(key, "");
      auto attached = token.substr(position + 1);
      if (value_kind(key) == PERFHOST_VALUE_NONE || attached.empty()) {
        taken.push_back(with_detached_value(key, key, following));
        continue;
      }
      if (value_kind(key) != PERFHOST_VALUE_REQUIRED && attached.starts_with('=')) {
        attached.erase(0, 1);
      }
      // Tools such as JMH pass "-F 1000" as one argument. A value of blanks alone stays.
      if (const auto start = attached.find_first_not_of(' '); start != std::string::npos) {
        attached.erase(0, start);
      }
      taken.emplace_back(key, Tokens{attached});
      break;
    }
    return taken;
  }

  po::option with_detached_value(const std::string& key, const std::string& shown,
                                 Tokens& following) const {
    const auto kind = value_kind(key);
    if (kind == PERFHOST_VALUE_REQUIRED && following.empty()) {
      throw UsageError(fmt::format("option {} needs a value", shown));
    }
    po::option option(key, {});
    if (kind == PERFHOST_VALUE_REQUIRED || (kind == PERFHOST_VALUE_OPTIONAL && !following.empty() &&
                                            !following.front().starts_with('-'))) {
      option.value.push_back(following.front());
      following.erase(following.begin());
    }
    return option;
  }

  std::span<const Option> options_;
  Order order_;
  std::map<std::string, OptionUse> meanings_;  // By "long-name" or "-s".
  po::options_description description_;
};

}  // namespace

ParsedArguments parse_arguments(std::span<const Option> options, const Tokens& arguments,
                                Order order) {
  return Parser(options, order).parse(arguments);
}

}  // namespace perfhost::host

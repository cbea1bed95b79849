#pragma once

#include <perfhost/command.h>

#include <string>
#include <vector>

#include "option_parser.hpp"
#include "registry.hpp"

namespace perfhost::host {

// All the options of one command: its own, those that it passes on, those of other plugins, and the
// three that every command has.
class CommandOptions {
 public:
  struct Use {
    std::string name;  // The long one, or else the letter.
    std::optional<std::string> value;
    bool negated = false;
  };

  CommandOptions(Registry& registry, const perfhost_command& command);

  const std::vector<Option>& all() const { return all_; }
  const std::string& passes_to() const { return passes_to_; }

  Use named(const OptionUse& use) const;
  // Throws UsageError if `command` has no such option, or if the use does not fit it.
  OptionUse find(const Use& use, const std::string& command) const;

  bool is_own(const OptionUse& use) const { return use.option < own_count_; }
  bool is_passed_on(const OptionUse& use) const {
    return !is_own(use) && use.option < own_count_ + passed_count_;
  }
  bool is_a_plugins(const OptionUse& use) const;
  int verbosity(std::span<const OptionUse> uses) const;  // 0 if the command has a -v of its own.

 private:
  void add(Option option);
  void add_those_of_plugins(const Registry& registry, std::string_view interface_ids);

  std::vector<Option> all_;
  std::string passes_to_;
  std::size_t own_count_ = 0;
  std::size_t passed_count_ = 0;
  std::size_t common_start_ = 0;
  std::vector<std::string> of_plugins_;
};

}  // namespace perfhost::host

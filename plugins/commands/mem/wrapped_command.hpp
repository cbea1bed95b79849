#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <perfhost/command.hpp>
#include <ranges>

namespace perfhost::mem {

// Lends a command's options to another, which then runs it with some more.
template <typename Command>
class WrappedCommand {
 public:
  WrappedCommand() : options_(detail::options_of(command_)) {
    options_.describe(&declared_, [](void* list, const perfhost_option* option) {
      static_cast<std::vector<perfhost_option>*>(list)->push_back(*option);
    });
  }
  WrappedCommand(const WrappedCommand&) = delete;
  WrappedCommand& operator=(const WrappedCommand&) = delete;

  // Adds those that `outer` lacks, without the letters that it has taken.
  void lend_to(Options& outer) {
    std::vector<std::pair<std::string, char>> taken;
    outer.describe(&taken, [](void* list, const perfhost_option* option) {
      static_cast<decltype(taken)*>(list)->emplace_back(name_of(*option), option->short_name);
    });
    for (std::uint32_t index = 0; index < declared_.size(); ++index) {
      const auto& option = declared_[index];
      auto names = name_of(option);
      if (!names.empty() && std::ranges::count(taken | std::views::keys, names) != 0) continue;
      if (option.short_name != 0 &&
          std::ranges::count(taken | std::views::values, option.short_name) == 0)
        names += {',', option.short_name};
      if (names.empty()) continue;
      outer.custom(names, option.value_kind, option.value_name, option.help,
                   [this, index](const Options::Use& use) {
                     typed_.push_back({index, std::optional<std::string>(use.value), use.negated});
                   });
    }
  }

  // These come before the user's options, which so have the last word.
  void add(std::string_view name, std::optional<std::string> value = {}) {
    added_.push_back({index_of(name), std::move(value)});
  }

  // The value that the user last gave to an option, or nothing. That of a flag is empty.
  std::optional<std::string> typed(std::string_view name) const {
    std::optional<std::string> found;
    for (const auto& use : typed_) {
      if (use.option != index_of(name)) continue;
      found = use.negated ? std::nullopt : std::optional(use.value.value_or(""));
    }
    return found;
  }

  // Throws if the user gave any other option than these, which are all that `mode` heeds.
  void allow_only(const std::vector<std::string>& names, const std::string& mode) const {
    for (const auto& use : typed_) {
      const auto name = name_of(declared_[use.option]);
      if (std::ranges::count(names, name) == 0)
        throw UsageError(fmt::format("--{} cannot be combined with {}", name, mode));
    }
  }

  int run(const Invocation& invocation) {
    options_.apply_settings(invocation.host);
    for (const auto* uses : {&added_, &typed_}) {
      for (const auto& [option, value, negated] : *uses) {
        options_.apply({sizeof(perfhost_option_use), option, negated ? 1U : 0U,
                        value ? value->c_str() : nullptr});
      }
    }
    return command_.run(invocation);
  }

 private:
  struct Use {
    std::uint32_t option;
    std::optional<std::string> value;
    bool negated = false;
  };

  static std::string name_of(const perfhost_option& option) {
    return option.long_name != nullptr ? option.long_name : "";
  }

  std::uint32_t index_of(std::string_view name) const {
    return static_cast<std::uint32_t>(std::ranges::find(declared_, name, name_of) -
                                      declared_.begin());
  }

  Command command_;
  Options options_;
  std::vector<perfhost_option> declared_;  // They point into `options_`.
  std::vector<Use> added_;
  std::vector<Use> typed_;
};

}  // namespace perfhost::mem

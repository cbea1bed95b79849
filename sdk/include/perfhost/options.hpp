// Declares a command's options and binds them to variables.
#pragma once

#include <perfhost/command.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <concepts>
#include <functional>
#include <optional>
#include <perfhost/host.hpp>
#include <string>
#include <vector>

namespace perfhost {

template <typename Number>
Number parse_number(std::string_view text) {
  const auto quoted = "'" + std::string(text) + "'";
  if (std::is_unsigned_v<Number> && text.starts_with('-')) {
    throw UsageError("expected a number that is not negative, not " + quoted);
  }
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc::result_out_of_range) throw UsageError(quoted + " is out of range");
  if (error != std::errc() || end != text.data() + text.size()) {
    throw UsageError("expected a number, not " + quoted);
  }
  return number;
}

// The items of a list such as "comm, dso,sym", without blanks around them or empty ones.
inline std::vector<std::string> split_list(std::string_view list) {
  std::vector<std::string> items;
  while (!list.empty()) {
    const auto item = list.substr(0, list.find_first_of(", "));
    if (!item.empty()) items.emplace_back(item);
    list.remove_prefix(std::min(list.size(), item.size() + 1));
  }
  return items;
}

// Names are written "long,s", "long" or ",s".
class Options {
 public:
  struct Use {
    std::optional<std::string_view> value;
    bool negated = false;
  };
  using Handler = std::function<void(const Use&)>;

  // Target is bool, or std::optional<bool> to tell whether the option was given.
  template <typename Target>
  void flag(std::string_view names, Target& target, std::string help) {
    custom(names, PERFHOST_VALUE_NONE, "", std::move(help),
           [&target](const Use& use) { target = !use.negated; });
  }

  // Target is a string, a number, an optional of either, or a vector that collects every use.
  template <typename Target>
  void value(std::string_view names, Target& target, std::string value_name, std::string help) {
    on_value(names, std::move(value_name), std::move(help),
             [&target](std::string_view text) { assign(target, text); });
  }

  void on_value(std::string_view names, std::string value_name, std::string help,
                std::function<void(std::string_view)> handler) {
    custom(names, PERFHOST_VALUE_REQUIRED, std::move(value_name), std::move(help),
           [handler = std::move(handler)](const Use& use) { handler(use.value.value_or("")); });
  }

  void custom(std::string_view names, std::uint32_t value_kind, std::string value_name,
              std::string help, Handler handler) {
    const auto comma = names.find(',');
    entries_.push_back({std::string(names.substr(0, comma)),
                        comma == std::string_view::npos ? '\0' : names.at(comma + 1), value_kind,
                        std::move(value_name), std::move(help), std::move(handler)});
  }

  // Adds those of `others` whose long names are free, without the letters that are taken. `watch`
  // hears of each use of one, with its long name or else its letter.
  void include(Options others,
               const std::function<void(const std::string&, const Use&)>& watch = {}) {
    for (auto& entry : others.entries_) {
      if (std::ranges::count(entries_, entry.short_name, &Entry::short_name) != 0)
        entry.short_name = '\0';
      const bool is_free = entry.long_name.empty() ? entry.short_name != '\0'
                                                   : std::ranges::count(entries_, entry.long_name,
                                                                        &Entry::long_name) == 0;
      if (!is_free) continue;
      if (watch) {
        entry.handler = [watch, handler = std::move(entry.handler),
                         name = entry.long_name.empty() ? std::string(1, entry.short_name)
                                                        : entry.long_name](const Use& use) {
          handler(use);
          watch(name, use);
        };
      }
      entries_.push_back(std::move(entry));
    }
    for (auto& setting : others.settings_) settings_.push_back(std::move(setting));
  }

  // Makes a setting, such as "report.children", the default of the option declared last.
  void default_from(std::string name) {
    const auto& entry = entries_.back();
    on_setting(std::move(name),
               [handler = entry.handler, kind = entry.value_kind](std::string_view text) {
                 handler(kind == PERFHOST_VALUE_NONE ? Use{{}, !parse_truth(text)} : Use{text});
               });
  }

  // The handler runs before any option's, if the setting has a value.
  void on_setting(std::string name, std::function<void(std::string_view)> handler) {
    settings_.emplace_back(std::move(name), std::move(handler));
  }

  void apply_settings(const Host& host) const {
    for (const auto& [name, handler] : settings_) {
      if (const auto setting = host.setting(name)) setting->parse(handler);
    }
  }

  void describe(void* list, void (*add)(void*, const perfhost_option*)) const {
    for (const auto& entry : entries_) {
      auto option = sized<perfhost_option>();
      option.value_kind = entry.value_kind;
      option.long_name = entry.long_name.empty() ? nullptr : entry.long_name.c_str();
      option.value_name = entry.value_name.c_str();
      option.help = entry.help.c_str();
      option.short_name = entry.short_name;
      add(list, &option);
    }
  }

  void apply(const perfhost_option_use& use) const {
    const auto& entry = entries_.at(use.option);
    try {
      entry.handler(
          {use.value != nullptr ? std::optional<std::string_view>(use.value) : std::nullopt,
           use.negated != 0});
    } catch (const std::runtime_error& error) {
      const auto name =
          entry.long_name.empty() ? std::string{'-', entry.short_name} : "--" + entry.long_name;
      throw UsageError("option " + name + ": " + error.what());
    }
  }

 private:
  struct Entry {
    std::string long_name;
    char short_name;
    std::uint32_t value_kind;
    std::string value_name;
    std::string help;
    Handler handler;
  };

  static void assign(std::string& target, std::string_view text) { target = text; }

  template <typename Number>
    requires std::is_arithmetic_v<Number>
  static void assign(Number& target, std::string_view text) {
    target = parse_number<Number>(text);
  }

  template <typename Value>
  static void assign(std::optional<Value>& target, std::string_view text) {
    assign(target.emplace(), text);
  }

  template <typename Value>
  static void assign(std::vector<Value>& target, std::string_view text) {
    assign(target.emplace_back(), text);
  }

  std::vector<Entry> entries_;
  std::vector<std::pair<std::string, std::function<void(std::string_view)>>> settings_;
};

}  // namespace perfhost

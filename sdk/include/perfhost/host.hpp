// The C++ side of host.h.
#pragma once

#include <perfhost/host.h>

#include <cctype>
#include <optional>
#include <perfhost/plugin.hpp>
#include <string>
#include <vector>

namespace perfhost {

// Another plugin's provider.
template <typename FunctionTable>
struct Loaded {
  std::string name;  // Its own, whichever alias found it.
  FunctionTable table;
  std::string kind;

  // Calls one of the table's functions, and throws whatever goes wrong under the provider's name.
  template <typename... Parameters>
  void call(perfhost_status (*FunctionTable::*function)(Parameters...),
            std::type_identity_t<Parameters>... arguments) const {
    if (table.*function == nullptr) fail("it lacks a required function");
    perfhost_status status{};
    const auto escaped = guarded([&] { status = (table.*function)(arguments...); });
    if (escaped.code != 0) status = escaped;
    if (status.code == 0) return;
    if (status.message != nullptr) fail(status.message, status.code);
    constexpr int first_signal_status = 130;  // The user's own doing, which needs no words.
    if (status.code >= first_signal_status) throw Error("", status.code);
    fail("it failed", status.code);
  }

  [[noreturn]] void fail(const std::string& cause, int code = 1) const {
    throw Error(kind + " '" + name + "': " + cause, code);
  }
};

inline bool parse_truth(std::string_view text) {
  std::string word(text);
  for (char& letter : word)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0" || word.empty()) return false;
  throw UsageError("expected true or false, not '" + std::string(text) + "'");
}

struct Setting {
  std::string_view name;
  std::string_view value;
  std::string_view origin;

  // Runs `use` on the value, and puts this setting's name and place on any error.
  auto parse(const auto& use) const {
    try {
      return use(value);
    } catch (const std::runtime_error& error) {
      const bool is_option = origin.starts_with("option ");
      throw Error(
          std::string(origin) + ": " + (is_option ? "" : std::string(name) + ": ") + error.what(),
          is_option ? UsageError::status : 1);
    }
  }
};

struct NamedOption {
  std::string name;
  std::optional<std::string> value = {};
  bool negated = false;
};

// See perfhost_command_call.
struct CommandCall {
  std::string command;
  std::vector<NamedOption> options = {};
  std::vector<std::string> words = {};
  std::vector<std::string> arguments = {};
};

namespace detail {

inline std::vector<const char*> pointers_then_null(const std::vector<std::string>& strings) {
  std::vector<const char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const auto& each : strings) pointers.push_back(each.c_str());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace detail

class Host {
 public:
  explicit Host(const perfhost_host* host) : original_(host), host_(received(host)) {}

  const perfhost_host* get() const { return original_; }
  std::string_view version() const { return host_.version; }
  void warn(const std::string& message) const { host_.warn(host_.self, message.c_str()); }

  template <typename FunctionTable>
  Loaded<FunctionTable> load(const char* interface_id, const std::string& name) const {
    auto provider = sized<perfhost_provider>();
    check(host_.load(host_.self, interface_id, name.c_str(), &provider));
    return {provider.name, received(static_cast<const FunctionTable*>(provider.table)),
            kind_of(interface_id)};
  }

  std::vector<perfhost_provider> providers() const {
    std::vector<perfhost_provider> all;
    check(host_.list(host_.self, &all, [](void* list, const perfhost_provider* provider) {
      return guarded([&] { static_cast<decltype(all)*>(list)->push_back(received(provider)); });
    }));
    return all;
  }

  std::vector<Setting> settings() const { return collect(host_.list_settings); }

  // The uses of the options that plugins have declared, in order.
  std::vector<Setting> options() const {
    return host_.list_options != nullptr ? collect(host_.list_options) : std::vector<Setting>();
  }

  // The last value of such an option, or else that of the setting which is its default.
  std::optional<Setting> option(std::string_view name, std::string_view setting_name = {}) const {
    std::optional<Setting> last;
    for (const auto& each : options()) {
      if (each.name == name) last = each;
    }
    return last ? last : setting(setting_name);
  }

  bool flag(std::string_view name, std::string_view setting_name = {}) const {
    const auto given = option(name, setting_name);
    return given && given->parse(parse_truth);
  }

  std::optional<Setting> setting(std::string_view name) const {
    for (const auto& each : settings()) {
      if (each.name == name) return each;
    }
    return std::nullopt;
  }

  void override_setting(const std::string& name, const std::string& value,
                        const std::string& origin) const {
    const perfhost_setting setting{sizeof(setting), name.c_str(), value.c_str(), origin.c_str()};
    check(host_.override_setting(host_.self, &setting));
  }

  void run(const std::vector<std::string>& arguments) const {
    check(host_.run(host_.self, detail::pointers_then_null(arguments).data(),
                    static_cast<std::uint32_t>(arguments.size())));
  }

  void run_command(const CommandCall& call) const {
    std::vector<perfhost_named_option> options;
    std::vector<const perfhost_named_option*> pointers;
    options.reserve(call.options.size());
    pointers.reserve(call.options.size());
    for (const auto& [name, value, negated] : call.options) {
      options.push_back({sizeof(perfhost_named_option), negated ? 1U : 0U, name.c_str(),
                         value ? value->c_str() : nullptr});
      pointers.push_back(&options.back());
    }
    const auto words = detail::pointers_then_null(call.words);
    const auto arguments = detail::pointers_then_null(call.arguments);
    const perfhost_command_call flat{
        sizeof(flat),         static_cast<std::uint32_t>(options.size()),
        call.command.c_str(), pointers.data(),
        words.data(),         arguments.data()};
    check(provided(host_.run_command)(host_.self, &flat));
  }

  void write_file(const std::string& path, std::string_view bytes, std::uint32_t mode = 0,
                  std::uint32_t earlier = PERFHOST_EARLIER_REPLACED) const {
    const perfhost_file_content file{sizeof(file), earlier, mode, path.c_str(), borrow(bytes)};
    check(provided(host_.write_file)(host_.self, &file));
  }

 private:
  std::vector<Setting> collect(decltype(perfhost_host::list_settings) list) const {
    std::vector<Setting> all;
    check(list(host_.self, &all, [](void* found, const perfhost_setting* foreign) {
      const auto setting = received(foreign);
      return guarded([&] {
        static_cast<decltype(all)*>(found)->push_back(
            {setting.name, setting.value, setting.origin});
      });
    }));
    return all;
  }

  const perfhost_host* original_;
  perfhost_host host_;
};

}  // namespace perfhost

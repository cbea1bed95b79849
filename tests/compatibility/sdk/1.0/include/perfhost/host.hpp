// The C++ side of host.h.
#pragma once

#include <perfhost/host.h>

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

struct Setting {
  std::string_view name;
  std::string_view value;
  std::string_view origin;

  // Runs `use` on the value, and puts this setting's name and place on any error.
  auto parse(const auto& use) const {
    try {
      return use(value);
    } catch (const std::runtime_error& error) {
      throw Error(std::string(origin) + ": " + std::string(name) + ": " + error.what());
    }
  }
};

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

  std::vector<Setting> settings() const {
    std::vector<Setting> all;
    check(host_.list_settings(host_.self, &all, [](void* list, const perfhost_setting* foreign) {
      const auto setting = received(foreign);
      return guarded([&] {
        static_cast<decltype(all)*>(list)->push_back({setting.name, setting.value, setting.origin});
      });
    }));
    return all;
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
    std::vector<const char*> pointers;
    pointers.reserve(arguments.size());
    for (const auto& argument : arguments) pointers.push_back(argument.c_str());
    check(host_.run(host_.self, pointers.data(), static_cast<std::uint32_t>(pointers.size())));
  }

 private:
  const perfhost_host* original_;
  perfhost_host host_;
};

}  // namespace perfhost

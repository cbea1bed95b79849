// The functions of host.h.
#include <perfhost/plugin.hpp>

#include "dispatcher.hpp"
#include "os/output_file.hpp"

namespace perfhost::host {

namespace {

perfhost_provider describe(const Entry& entry) {
  return {sizeof(perfhost_provider),
          entry.declaration.interface_id.c_str(),
          entry.name().c_str(),
          entry.declaration.summary.c_str(),
          entry.path.c_str(),
          entry.problem.empty() ? nullptr : entry.problem.c_str(),
          nullptr,
          entry.declaration.selector.c_str(),
          entry.aliases.c_str()};
}

void write_file(const perfhost_file_content& content) {
  using kernel::EarlierFile;
  const auto earlier = content.earlier == PERFHOST_EARLIER_DISPLACED   ? EarlierFile::displaced
                       : content.earlier == PERFHOST_EARLIER_CONTINUED ? EarlierFile::continued
                                                                       : EarlierFile::replaced;
  kernel::OutputFile file(content.path,
                          {.earlier = earlier, .mode = content.mode != 0 ? content.mode : 0666});
  file.write(view(content.bytes));
  file.publish();
}

}  // namespace

perfhost_host Dispatcher::make_interface() {
  auto host = sized<perfhost_host>();
  host.self = this;
  host.version = PERFHOST_VERSION;
  host.load = [](void* self, const char* interface_id, const char* name, perfhost_provider* out) {
    return guarded([&] {
      auto& registry = static_cast<Dispatcher*>(self)->registry_;
      const auto& entry = registry.load(interface_id, name, Match::or_prefix);
      auto provider = describe(entry);
      provider.table = entry.table;
      perfhost_copy_struct(out, &provider);
    });
  };
  host.list = [](void* self, void* visitor,
                 perfhost_status (*visit)(void*, const perfhost_provider*)) {
    return guarded([&] {
      for (const auto& entry : static_cast<Dispatcher*>(self)->registry_.entries()) {
        const auto provider = describe(entry);
        check(visit(visitor, &provider));
      }
    });
  };
  host.warn = [](void* self, const char* message) {
    static_cast<Dispatcher*>(self)->warn(message);
  };
  host.run = [](void* self, const char* const* arguments, std::uint32_t count) {
    return guarded([&] {
      static_cast<Dispatcher*>(self)->run(
          parse_arguments(global_options(), {arguments, arguments + count}));
    });
  };
  host.run_command = [](void* self, const perfhost_command_call* call) {
    return guarded([&] { static_cast<Dispatcher*>(self)->run_for_plugin(received(call)); });
  };
  host.write_file = [](void* /*self*/, const perfhost_file_content* file) {
    return guarded([&] { write_file(received(file)); });
  };
  serve_settings(host);
  return host;
}

void Dispatcher::serve_settings(perfhost_host& host) {
  host.list_settings = [](void* self, void* visitor,
                          perfhost_status (*visit)(void*, const perfhost_setting*)) {
    return guarded([&] {
      for (const auto& [name, setting] : static_cast<Dispatcher*>(self)->settings_.all()) {
        const perfhost_setting each{sizeof(each), name.c_str(), setting->value.c_str(),
                                    setting->origin.c_str()};
        check(visit(visitor, &each));
      }
    });
  };
  host.override_setting = [](void* self, const perfhost_setting* foreign) {
    const auto setting = received(foreign);
    return guarded([&] {
      static_cast<Dispatcher*>(self)->settings_.set(
          setting.name, {setting.value, setting.origin != nullptr ? setting.origin : ""});
    });
  };
  host.list_options = [](void* self, void* visitor,
                         perfhost_status (*visit)(void*, const perfhost_setting*)) {
    return guarded([&] {
      const auto* running = static_cast<Dispatcher*>(self)->running_;
      if (running == nullptr) return;
      for (const auto& [name, value, origin] : running->plugin_options()) {
        const perfhost_setting each{sizeof(each), name.c_str(), value.c_str(), origin.c_str()};
        check(visit(visitor, &each));
      }
    });
  };
}

}  // namespace perfhost::host

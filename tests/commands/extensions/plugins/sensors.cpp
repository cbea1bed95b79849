// A command that uses every provider of an interface of its own.
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>

#include "sensor.hpp"

namespace {

struct Sensors {
  static constexpr auto takes_options_of = sensor_interface;

  static int run(const perfhost::Invocation& invocation) {
    const auto label = invocation.host.option("label");
    for (const auto& provider : invocation.host.providers()) {
      if (provider.interface_id != std::string_view(sensor_interface)) continue;
      int value = 0;
      invocation.host.load<Sensor>(sensor_interface, provider.name).call(&Sensor::read, &value);
      perfhost::write_stdout(std::string(label ? label->value : provider.name) + " " +
                             std::to_string(value) + "\n");
    }
    return 0;
  }
};

}  // namespace

PERFHOST_PLUGIN(perfhost::command<Sensors>("sensors", "Read every sensor"))

#include "sensor.hpp"

namespace {

perfhost_status read_degrees(int* value) {
  *value = 21;
  return {};
}

}  // namespace

PERFHOST_PLUGIN(perfhost::Provider<Sensor>{sensor_interface,
                                           "thermometer",
                                           "Degrees",
                                           {sizeof(Sensor), read_degrees}},
                perfhost::option(sensor_interface, "label,l", "TEXT", "What to call a reading"))

// An interface that perfhost has never heard of.
#pragma once

#include <perfhost/plugin.hpp>

constexpr auto sensor_interface = "acme.sensor/1";

struct Sensor {
  std::uint32_t size;
  perfhost_status (*read)(int* value);
};

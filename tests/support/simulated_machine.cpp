#include "support/simulated_machine.hpp"

#include <fstream>

namespace perfhost::test {

SimulatedMachine::SimulatedMachine(std::filesystem::path folder) : folder_(std::move(folder)) {
  write("sys/devices/system/cpu/online", "0");
}

void SimulatedMachine::write(const std::string& path, const std::string& line) const {
  std::filesystem::create_directories((folder_ / path).parent_path());
  std::ofstream(folder_ / path) << line << '\n';
}

void SimulatedMachine::add_pmu(const std::string& name, int type, const Files& files) const {
  const auto device = "sys/bus/event_source/devices/" + name + "/";
  write(device + "type", std::to_string(type));
  for (const auto& [file, line] : files) write(device + file, line);
}

void SimulatedMachine::add_cpu(int cpu, int socket, int die, int core) const {
  const auto topology = "sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/topology/";
  write(topology + "physical_package_id", std::to_string(socket));
  write(topology + "die_id", std::to_string(die));
  write(topology + "core_id", std::to_string(core));
}

SimulatedMachine::Files SimulatedMachine::skylake_formats() {
  return {{"format/event", "config:0-7"},   {"format/umask", "config:8-15"},
          {"format/edge", "config:18"},     {"format/pc", "config:19"},
          {"format/any", "config:21"},      {"format/inv", "config:23"},
          {"format/cmask", "config:24-31"}, {"format/offcore_rsp", "config1:0-63"},
          {"format/ldlat", "config1:0-15"}, {"format/frontend", "config1:0-23"}};
}

SimulatedMachine::Files SimulatedMachine::zen_formats() {
  return {{"format/event", "config:0-7,32-35"},
          {"format/umask", "config:8-15"},
          {"format/edge", "config:18"},
          {"format/inv", "config:23"},
          {"format/cmask", "config:24-31"}};
}

}  // namespace perfhost::test

#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace perfhost::test {

// Writes the sysfs, procfs and tracefs of a machine that is not this one. It starts with CPU 0.
class SimulatedMachine {
 public:
  using Files = std::map<std::string, std::string>;

  explicit SimulatedMachine(std::filesystem::path folder);

  // Goes before a command.
  static constexpr auto environment = "SYSFS_PATH=$PWD/sys TRACEFS_PATH=$PWD/tracing ";

  void write(const std::string& path, const std::string& line) const;
  // `files` are such as "format/event", "events/cas_count_read.scale" and "cpumask".
  void add_pmu(const std::string& name, int type, const Files& files) const;
  void add_cpu(int cpu, int socket, int die, int core) const;

  // The formats of the core PMU, as Linux 6.1 has them.
  static Files skylake_formats();
  static Files zen_formats();

 private:
  std::filesystem::path folder_;
};

}  // namespace perfhost::test

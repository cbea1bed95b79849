#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace perfhost::kernel {

// Parses "0-3,8" into sorted CPU numbers. Throws std::runtime_error.
std::vector<int> parse_cpu_list(std::string_view list);

// The GNU build id in a run of ELF notes in the native byte order, as raw bytes, or nothing.
std::string find_build_id(std::string_view notes);

struct Module {
  std::string name;
  std::uint64_t start = 0;  // 0 where the kernel hides its addresses.
  std::uint64_t size = 0;
};

struct KernelText {
  std::string reference = "_text";  // Or "_stext", where kallsyms lists code alone.
  std::uint64_t start = 0;          // Its address, or 0 where the kernel hides it.
  std::uint64_t size = 0;           // 0 if it cannot be had quickly.
};

struct CpuPlace {
  int core = 0;
  int cluster = 0;  // On some ARM machines, core ids start again in each.
  int die = 0;
  int socket = 0;
  std::string socket_siblings;
  std::string die_siblings;
  std::string thread_siblings;
};

struct Node {
  int number = 0;
  std::uint64_t total_kilobytes = 0;
  std::uint64_t free_kilobytes = 0;
  std::string cpus;  // Such as "0-3,8". Empty for a node of memory alone.
};

// The running system, as procfs and sysfs show it. Tests move the roots to simulate another.
struct Machine {
  std::string proc_root = "/proc";
  std::string sys_root = "/sys";

  // Honours SYSFS_PATH and PROCFS_PATH, as perf does.
  static Machine from_environment();

  std::string host_name() const;
  std::string release() const;
  static std::string architecture();

  std::vector<int> online_cpus() const;
  int cpu_count() const;  // One more than the highest CPU number present.
  CpuPlace cpu_place(int cpu) const;
  std::string cpu_description() const;
  std::string cpu_field(std::string_view key) const;  // Of the first CPU in cpuinfo.
  std::string cpu_id() const;                         // As recordings state it.
  std::string arm_cpu_id(int cpu) const;
  bool is_virtual() const;
  std::uint64_t memory_kilobytes() const;
  std::vector<Node> nodes() const;

  // A number in /proc/sys/kernel, such as "perf_event_paranoid".
  std::optional<std::int64_t> setting(const std::string& name) const;

  std::string kallsyms_path() const { return proc_root + "/kallsyms"; }
  KernelText kernel_text() const;
  std::string kernel_build_id() const;
  std::vector<Module> modules() const;
  std::string module_build_id(const std::string& name) const;
};

// The ELF image of this process's vdso. Empty if it has none.
std::string_view own_vdso();

// From text in the format of /proc/modules, sorted by address.
std::vector<Module> parse_modules(std::string_view text);

}  // namespace perfhost::kernel

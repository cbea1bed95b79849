#include "system/machine.hpp"

#include <link.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>

#include "abi/bytes.hpp"
#include "support/saved_text.hpp"
#include "support/text_scanner.hpp"
#include "support/units.hpp"
#include "system/sysfs.hpp"

namespace perfhost::kernel {
namespace {

constexpr unsigned highest_cpu = 1 << 16;

// Reading all of cpuinfo wakes every CPU, so stop after the first.
std::string first_cpu_info(const Machine& machine) {
  std::ifstream file(machine.proc_root + "/cpuinfo");
  std::string info;
  for (std::string line; std::getline(file, line) && !line.empty();) info += line + '\n';
  return info;
}

}  // namespace

std::vector<int> parse_cpu_list(std::string_view list) {
  const auto refusal = [&] {
    return std::runtime_error("'" + std::string(list) + "' is not a list of CPUs such as 0-3,8");
  };
  if (list.empty() || list.find_first_not_of("0123456789,-") != std::string_view::npos)
    throw refusal();
  std::set<int> cpus;
  for (const auto [first, last] : parse_ranges(list)) {
    if (last > highest_cpu) throw refusal();
    for (auto cpu = first; cpu <= last; ++cpu) cpus.insert(static_cast<int>(cpu));
  }
  if (cpus.empty()) throw refusal();
  return {cpus.begin(), cpus.end()};
}

std::string find_build_id(std::string_view notes) {
  const auto padded = [](std::uint64_t size) { return (size + 3) / 4 * 4; };
  ByteReader reader(notes, ByteOrder::native);
  while (reader.rest().size() >= sizeof(ElfW(Nhdr))) {
    const ElfW(Nhdr) note{reader.u32(), reader.u32(), reader.u32()};
    if (padded(note.n_namesz) + padded(note.n_descsz) > reader.rest().size()) break;
    const auto owner = reader.text(padded(note.n_namesz));
    const auto content = reader.bytes(padded(note.n_descsz)).substr(0, note.n_descsz);
    if (note.n_type == NT_GNU_BUILD_ID && owner == "GNU") return std::string(content);
  }
  return {};
}

Machine Machine::from_environment() {
  Machine machine;
  if (const char* root = std::getenv("PROCFS_PATH")) machine.proc_root = root;
  if (const char* root = std::getenv("SYSFS_PATH")) machine.sys_root = root;
  return machine;
}

std::string Machine::host_name() const { return first_line_of(proc_root + "/sys/kernel/hostname"); }
std::string Machine::release() const { return first_line_of(proc_root + "/sys/kernel/osrelease"); }

std::string Machine::architecture() {
  utsname names{};
  uname(&names);
  return names.machine;
}

std::vector<int> Machine::online_cpus() const {
  const auto path = sys_root + "/devices/system/cpu/online";
  const auto list = first_line_of(path);
  if (list.empty()) throw std::runtime_error("cannot read " + path);
  return parse_cpu_list(list);
}

int Machine::cpu_count() const {
  const auto present = first_line_of(sys_root + "/devices/system/cpu/present");
  return (present.empty() ? online_cpus() : parse_cpu_list(present)).back() + 1;
}

CpuPlace Machine::cpu_place(int cpu) const {
  const auto folder = sys_root + "/devices/system/cpu/cpu" + std::to_string(cpu) + "/topology/";
  const auto number = [&](const char* file) {
    return static_cast<int>(number_in(folder + file).value_or(-1));
  };
  return {.core = number("core_id"),
          .cluster = std::max(number("cluster_id"), 0),
          .die = std::max(number("die_id"), 0),
          .socket = number("physical_package_id"),
          .socket_siblings = first_line_of(folder + "core_siblings_list"),
          .die_siblings = first_line_of(folder + "die_cpus_list"),
          .thread_siblings = first_line_of(folder + "thread_siblings_list")};
}

std::string Machine::cpu_field(std::string_view key) const {
  return std::string(find_field(first_cpu_info(*this), key));
}

std::string Machine::arm_cpu_id(int cpu) const {
  return first_line_of(sys_root + "/devices/system/cpu/cpu" + std::to_string(cpu) +
                       "/regs/identification/midr_el1");
}

std::string Machine::cpu_description() const {
  const auto info = first_cpu_info(*this);
  const auto model = find_field(info, "model name");
  return std::string(model.empty() ? find_field(info, "cpu") : model);
}

std::string Machine::cpu_id() const {
  const auto info = first_cpu_info(*this);
  std::string id(find_field(info, "vendor_id"));
  if (id.empty()) return arm_cpu_id(0);
  for (const auto* key : {"cpu family", "model", "stepping"}) {
    id.append(",").append(find_field(info, key));
  }
  return id;
}

bool Machine::is_virtual() const {
  return (cpu_field("flags") + ' ').find(" hypervisor ") != std::string::npos ||
         !text_of(sys_root + "/hypervisor/type").empty();
}

std::uint64_t Machine::memory_kilobytes() const {
  return TextScanner(find_field(text_of(proc_root + "/meminfo"), "MemTotal")).number();
}

std::vector<Node> Machine::nodes() const {
  std::vector<Node> all;
  const auto folder = sys_root + "/devices/system/node/";
  for (const auto& name : names_in(folder)) {
    if (!matches_glob("node[0-9]*", name)) continue;
    const auto memory = text_of(folder + name + "/meminfo");
    const auto kilobytes = [&](const char* key) {
      return TextScanner(find_field(memory, "Node " + name.substr(4) + " " + key)).number();
    };
    all.push_back({static_cast<int>(TextScanner(name.substr(4)).number()), kilobytes("MemTotal"),
                   kilobytes("MemFree"), first_line_of(folder + name + "/cpulist")});
  }
  std::ranges::sort(all, {}, &Node::number);
  return all;
}

std::optional<std::int64_t> Machine::setting(const std::string& name) const {
  return number_in(proc_root + "/sys/kernel/" + name);
}

KernelText Machine::kernel_text() const {
  KernelText text;
  // Both are among the first lines. _etext is not, and reading that far takes 50 ms or more.
  std::ifstream symbols(kallsyms_path());
  for (std::string line; std::getline(symbols, line);) {
    const std::uint64_t address = TextScanner(line).number(16);
    if (text.start != 0 && address != text.start) break;
    if (line.ends_with(" _text") || (line.ends_with(" _stext") && address == 0)) {
      text = {.start = address};
      break;
    }
    if (line.ends_with(" _stext")) text = {"_stext", address};
  }
#if defined(__x86_64__) || defined(__i386__)
  // Only on x86 does this range run from _text to _etext.
  std::ifstream ranges(proc_root + "/iomem");
  for (std::string line; std::getline(ranges, line);) {
    if (!line.ends_with(": Kernel code")) continue;
    TextScanner range(line);
    const std::uint64_t first = range.number(16);
    const std::uint64_t last = range.number(16);
    if (last > first) text.size = last - first + 1;
  }
#endif
  return text;
}

std::string Machine::kernel_build_id() const {
  return find_build_id(text_of(sys_root + "/kernel/notes"));
}

std::vector<Module> Machine::modules() const {
  return parse_modules(text_of(proc_root + "/modules"));
}

std::vector<Module> parse_modules(std::string_view text) {
  std::vector<Module> all;
  for_each_saved_line(text, [&](std::string_view saved) {
    TextScanner line(saved);
    auto& module = all.emplace_back(Module{.name = std::string(line.word())});
    module.size = line.number();
    for (int skipped = 0; skipped < 3; ++skipped) line.word();  // Use count, users, state.
    module.start = line.number(16);
  });
  std::ranges::sort(all, {}, &Module::start);
  return all;
}

std::string Machine::module_build_id(const std::string& name) const {
  return find_build_id(text_of(sys_root + "/module/" + name + "/notes/.note.gnu.build-id"));
}

std::string_view own_vdso() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel hands over an address as a number.
  const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) return {};
  const std::size_t size = header->e_shoff + std::size_t{header->e_shnum} * header->e_shentsize;
  return {reinterpret_cast<const char*>(header), size};
}

}  // namespace perfhost::kernel

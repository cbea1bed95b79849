#include <fmt/format.h>

#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>

#include "engine/rewrite/inventory.hpp"
#include "engine/symbols/elf/elf_file.hpp"
#include "engine/symbols/origin.hpp"
#include "frontend/options/guest_options.hpp"
#include "frontend/workflows/reading.hpp"
#include "support/printable.hpp"

namespace perfhost {
namespace {

using symbols::to_hex;

std::string running_kernel_id(const kernel::Machine& machine) {
  const auto build_id = machine.kernel_build_id();
  if (build_id.empty()) throw Error("the running kernel shows no build id");
  return to_hex(build_id);
}

void print_kernel_maps(const kernel::Machine& machine) {
  const auto print = [](const std::string& id, std::uint64_t start, std::uint64_t size,
                        std::string_view name) {
    write_stdout(fmt::format("{:40} {:16x} {:16x} {}\n", id, start, start + size, printable(name)));
  };
  const auto text = machine.kernel_text();
  print(running_kernel_id(machine), text.start, text.size, kernel::kernel_name);
  for (const auto& module : machine.modules()) {
    print(to_hex(machine.module_build_id(module.name)), module.start, module.size,
          "[" + module.name + "]");
  }
}

class BuildIdList {
 public:
  static constexpr auto examples = "perfhost buildid-list --with-hits";

  void declare(Options& options) {
    options.value("input,i", path_, "FILE",
                  "A recording or an ELF file (default: perf.data; - is a pipe)");
    options.flag("force,f", force_, "Read a file that another user owns");
    frontend::declare_guest_files(options, paths_);
    options.flag("with-hits,H", with_hits_, "Show only the files that samples fell in");
    options.flag("kernel,k", kernel_, "Show the running kernel's build id instead");
    options.flag("kernel-maps,m", kernel_maps_,
                 "Show the running kernel and its modules, with their addresses");
  }

  int run(const Invocation& invocation) const {
    const auto machine = kernel::Machine::from_environment();
    if (kernel_) {
      write_stdout(running_kernel_id(machine) + '\n');
    } else if (kernel_maps_) {
      print_kernel_maps(machine);
    } else if (const auto elf = symbols::ElfFile::open(path_)) {
      if (elf->build_id().empty()) throw Error(path_ + " has no build id");
      write_stdout(to_hex(elf->build_id()) + '\n');
    } else {
      const auto scope = with_hits_ ? rewrite::Scope::sampled : rewrite::Scope::all;
      for (const auto& file :
           rewrite::list_files(invocation.host, perfdata::Input::open(path_, force_), scope,
                               frontend::with_settings(invocation.host, paths_))) {
        write_stdout(fmt::format("{:40} {}\n", to_hex(file.bytes), printable(file.path)));
      }
    }
    return 0;
  }

 private:
  std::string path_;
  symbols::SearchPaths paths_;
  bool force_ = false;
  bool with_hits_ = false;
  bool kernel_ = false;
  bool kernel_maps_ = false;
};

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::command<perfhost::BuildIdList>(
    "buildid-list", "List the build ids in a recording, an ELF file or the running kernel"))

// Loads the BPF program that copies stacks. Only this plugin needs libbpf.
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <bitset>
#include <cstdlib>
#include <memory>
#include <perfhost/plugin.hpp>
#include <system_error>

#include "support/stack_copier.h"

asm(".pushsection .rodata\n"
    ".balign 8\n"
    "object_start: .incbin \"" BPF_OBJECT
    "\"\n"
    "object_end:\n"
    ".popsection");
// NOLINTNEXTLINE(*-avoid-c-arrays): these are the labels above.
extern "C" __attribute__((visibility("hidden"))) const char object_start[], object_end[];

namespace perfhost {
namespace {

[[noreturn]] void fail(int error) {
  if (error == EPERM) throw Error("it needs root, or CAP_BPF and CAP_PERFMON");
  if (access("/sys/kernel/btf/vmlinux", R_OK) != 0)
    throw Error("this kernel was built without CONFIG_DEBUG_INFO_BTF");
  throw Error("the kernel refuses the program: " + std::generic_category().message(error) +
              ". Set LIBBPF_LOG_LEVEL=warn to see why");
}

int own_copy(int descriptor) {
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) fail(errno);
  return copy;
}

constexpr std::array<const char*, STACK_COPIER_PROGRAMS> program_names = {
    "copy_stacks", "list_at_sample", "list_at_tracepoint", "list_at_probe", "sample_waker"};

void load(std::bitset<STACK_COPIER_PROGRAMS> wanted, stack_copier_files& files) {
  if (std::getenv("LIBBPF_LOG_LEVEL") == nullptr) libbpf_set_print(nullptr);
  const std::unique_ptr<bpf_object, decltype(&bpf_object__close)> object(
      bpf_object__open_mem(object_start, static_cast<std::size_t>(object_end - object_start),
                           nullptr),
      &bpf_object__close);
  if (!object) fail(errno);
  const auto program = [&](std::size_t index) {
    return bpf_object__find_program_by_name(object.get(), program_names.at(index));
  };
  const auto map = [&](const char* name) {
    return own_copy(bpf_object__find_map_fd_by_name(object.get(), name));
  };
  for (std::size_t index = 0; index < wanted.size(); ++index)
    bpf_program__set_autoload(program(index), wanted[index]);
  if (!wanted[STACK_COPIER_WAKERS])
    bpf_map__set_max_entries(bpf_object__find_map_by_name(object.get(), "recorded_threads"), 1);
  if (bpf_object__load(object.get()) != 0) fail(errno);
  files = {.outputs = map("outputs"),
           .waker_outputs = map("waker_outputs"),
           .limits = map("limits"),
           .plans = map("plans")};
  for (std::size_t index = 0; index < wanted.size(); ++index)
    files.programs[index] = wanted[index] ? own_copy(bpf_program__fd(program(index))) : -1;
}

constexpr stack_copier table{sizeof(table), [](std::uint32_t wanted, stack_copier_files* files) {
                               return guarded([&] { load(wanted, *files); });
                             }};

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::Provider<stack_copier>{
    STACK_COPIER_1, "bpf", "Copies the part of each stack that is in use, for --call-graph auto",
    perfhost::table})

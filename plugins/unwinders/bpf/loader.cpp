// Loads the BPF program that copies stacks. The engine needs no libbpf.
#include <bpf/libbpf.h>
#include <fcntl.h>

#include <array>
#include <bitset>

#include "support/bpf_object.hpp"
#include "support/stack_copier.h"

namespace perfhost {
namespace {

int own_copy(int descriptor) {
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) refuse_bpf(errno);
  return copy;
}

constexpr std::array<const char*, STACK_COPIER_PROGRAMS> program_names = {
    "copy_stacks", "list_at_sample", "list_at_tracepoint", "list_at_probe", "sample_waker"};

void load(std::bitset<STACK_COPIER_PROGRAMS> wanted, stack_copier_files& files) {
  const auto object = open_embedded_bpf();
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
  if (bpf_object__load(object.get()) != 0) refuse_bpf(errno);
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

// For the one source of a plugin that bpf_plugin() in plugins/CMakeLists.txt gives a BPF program.
#pragma once

#include <bpf/libbpf.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <perfhost/plugin.hpp>
#include <system_error>

asm(".pushsection .rodata\n"
    ".balign 8\n"
    "object_start: .incbin \"" BPF_OBJECT
    "\"\n"
    "object_end:\n"
    ".popsection");
// NOLINTNEXTLINE(*-avoid-c-arrays): these are the labels above.
extern "C" __attribute__((visibility("hidden"))) const char object_start[], object_end[];

namespace perfhost {

using BpfObject = std::unique_ptr<bpf_object, decltype(&bpf_object__close)>;

[[noreturn]] inline void refuse_bpf(int error) {
  if (error == EPERM) throw Error("it needs root, or CAP_BPF and CAP_PERFMON");
  if (access("/sys/kernel/btf/vmlinux", R_OK) != 0)
    throw Error("this kernel was built without CONFIG_DEBUG_INFO_BTF");
  throw Error("the kernel refuses the program: " + std::generic_category().message(error) +
              ". Set LIBBPF_LOG_LEVEL=warn to see why");
}

inline void silence_libbpf() {
  if (std::getenv("LIBBPF_LOG_LEVEL") == nullptr) libbpf_set_print(nullptr);
}

// It is not loaded yet.
inline BpfObject open_embedded_bpf() {
  silence_libbpf();
  BpfObject object(bpf_object__open_mem(
                       object_start, static_cast<std::size_t>(object_end - object_start), nullptr),
                   &bpf_object__close);
  if (!object) refuse_bpf(errno);
  return object;
}

}  // namespace perfhost

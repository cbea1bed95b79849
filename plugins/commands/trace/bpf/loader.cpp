// Loads the BPF program that copies paths, and reads the kernel's BTF. `trace` itself needs no
// libbpf.
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>

#include <memory>
#include <span>
#include <vector>

#include "interface.h"
#include "support/bpf_object.hpp"

namespace perfhost::trace {
namespace {

constexpr std::uint32_t only_key = 0;

class Copier {
 public:
  Copier(const path_copier_settings& settings, path_copier_visit visit, void* context)
      : visit_(visit), context_(context) {
    if (bpf_object__load(object_.get()) != 0 ||
        bpf_map_update_elem(map("settings"), &only_key, &settings, BPF_ANY) != 0)
      refuse_bpf(errno);
    ring_.reset(ring_buffer__new(map("copies"), take, this, nullptr));
    if (!ring_) refuse_bpf(errno);
    // The last to be attached is the one that leaves work for the others.
    for (const char* name : {"at_exec", "at_exit", "at_entry"}) {
      links_.emplace_back(
          bpf_program__attach(bpf_object__find_program_by_name(object_.get(), name)),
          &bpf_link__destroy);
      if (!links_.back()) refuse_bpf(errno);
    }
  }

  void drain() const { ring_buffer__consume(ring_.get()); }

  std::uint64_t count_dropped() const {
    std::uint64_t count = 0;
    bpf_map_lookup_elem(map("dropped"), &only_key, &count);
    return count;
  }

 private:
  int map(const char* name) const { return bpf_object__find_map_fd_by_name(object_.get(), name); }

  static int take(void* self, void* record, std::size_t /*size*/) {
    const auto& copier = *static_cast<Copier*>(self);
    const auto* copy = static_cast<const path_copy*>(record);
    copier.visit_(copier.context_, copy, reinterpret_cast<const char*>(copy + 1));
    return 0;
  }

  path_copier_visit visit_;
  void* context_;
  BpfObject object_ = open_embedded_bpf();
  std::unique_ptr<ring_buffer, decltype(&ring_buffer__free)> ring_{nullptr, &ring_buffer__free};
  std::vector<std::unique_ptr<bpf_link, decltype(&bpf_link__destroy)>> links_;
};

constexpr path_copier copier_table{
    sizeof(copier_table),
    [](const path_copier_settings* settings, path_copier_visit visit, void* context, void** state) {
      return guarded([&] { *state = new Copier(*settings, visit, context); });
    },
    [](void* state) { static_cast<Copier*>(state)->drain(); },
    [](void* state) { return static_cast<Copier*>(state)->count_dropped(); },
    [](void* state) { delete static_cast<Copier*>(state); }};

void list_enums(kernel_enums_visit visit, void* context) {
  silence_libbpf();
  const std::unique_ptr<btf, decltype(&btf__free)> types(btf__parse_raw("/sys/kernel/btf/vmlinux"),
                                                         &btf__free);
  const auto text = [&](std::uint32_t offset) { return btf__name_by_offset(types.get(), offset); };
  for (std::uint32_t id = 1; types && id < btf__type_cnt(types.get()); ++id) {
    const auto* type = btf__type_by_id(types.get(), id);
    if (!btf_is_enum(type) || type->name_off == 0) continue;
    for (const auto& each : std::span(btf_enum(type), btf_vlen(type)))
      visit(context, text(type->name_off), text(each.name_off), each.val);
  }
}

constexpr kernel_enums enums_table{sizeof(enums_table), list_enums};

}  // namespace
}  // namespace perfhost::trace

PERFHOST_PLUGIN(perfhost::Provider<path_copier>{PATH_COPIER_1, "bpf",
                                                "Copies the paths of system calls whole, for trace",
                                                perfhost::trace::copier_table},
                perfhost::Provider<kernel_enums>{
                    KERNEL_ENUMS_1, "btf", "Names the values of the kernel's enums, for trace",
                    perfhost::trace::enums_table})

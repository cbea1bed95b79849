#include "kernel_enums.hpp"

#include "bpf/interface.h"

namespace perfhost::trace {

// Of two names for one value the first is kept, since the later is often an alias or a bound.
KernelEnums::Names KernelEnums::load() const try {
  Names all;
  const auto add = [](void* names, const char* type, const char* name, std::int64_t value) {
    (*static_cast<Names*>(names))[type].try_emplace(static_cast<std::uint32_t>(value), name);
  };
  host_.load<kernel_enums>(KERNEL_ENUMS_1, "btf").table.list(add, &all);
  return all;
} catch (const Error&) {
  return {};  // This build has no libbpf.
}

std::string_view KernelEnums::name_of(std::string_view type, std::uint64_t value) {
  if (!names_) names_ = load();
  const auto values = names_->find(type);
  if (values == names_->end()) return {};
  const auto name = values->second.find(static_cast<std::uint32_t>(value));
  return name != values->second.end() ? name->second : std::string_view();
}

}  // namespace perfhost::trace

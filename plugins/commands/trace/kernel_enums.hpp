#pragma once

#include <map>
#include <optional>
#include <perfhost/host.hpp>

namespace perfhost::trace {

// The names of the values of the running kernel's enums, which are read on first use.
class KernelEnums {
 public:
  explicit KernelEnums(const Host& host) : host_(host) {}

  // Empty if it has none, or if the kernel has no BTF. `type` is such as "hrtimer_mode".
  std::string_view name_of(std::string_view type, std::uint64_t value);

 private:
  using Names = std::map<std::string, std::map<std::uint32_t, std::string>, std::less<>>;

  Names load() const;

  Host host_;
  std::optional<Names> names_;
};

}  // namespace perfhost::trace

// The id by which tables of events are chosen. pmu.h in the SDK gives its forms.
#pragma once

#include <string>

#include "system/machine.hpp"

namespace perfhost::events {

class CpuId {
 public:
  enum class Family : std::uint8_t { intel, amd, power, arm, other };

  explicit CpuId(std::string text) : text_(std::move(text)) {}

  // Honours PERF_CPUID, as perf does.
  static CpuId of(const kernel::Machine& machine);
  static bool is_simulated();

  const std::string& text() const { return text_; }
  Family family() const;
  bool matches(const std::string& pattern) const;
  // For ARM: the same part as `id`, and no earlier revision. For others, the same as `matches`.
  bool is_at_least(const std::string& id) const;

 private:
  std::string text_;
};

}  // namespace perfhost::events

#pragma once

#include <optional>
#include <perfhost/host.hpp>

#include "engine/events/pmu.hpp"
#include "engine/events/vendor_tables.hpp"
#include "system/tracefs.hpp"

namespace perfhost::events {

// All that the names of events can refer to on a machine. Each part is read when first needed, so
// a generic event costs no plugin.
class EventCatalog {
 public:
  EventCatalog(const Host& host, kernel::Machine machine)
      : host_(host), machine_(std::move(machine)) {}

  const Host& host() const { return host_; }
  const kernel::Machine& machine() const { return machine_; }
  const CpuId& cpu();
  const VendorTables& tables();
  const kernel::Tracefs& tracefs();

  const std::vector<kernel::Pmu>& devices();
  // Those, with the usual core PMUs standing in where there are none, or under PERF_CPUID alone.
  const std::vector<Pmu>& pmus();
  // None, unless the CPU has several kinds of core: Intel's hybrids, and ARM's big.LITTLE.
  std::vector<const Pmu*> hybrid_cores();
  // The PMUs that a name in a table or an event means. An empty one means the core PMUs.
  std::vector<const Pmu*> find_pmus(const std::string& name);

  // Has the events and metrics that several kinds of core have mean this one's alone. The name is
  // its PMU's, or the end of that, such as "atom". Throws UsageError.
  void choose_core_type(const std::string& name);
  bool is_other_core_type(const std::string& pmu);

  // An event of this PMU, from a table or else from its driver.
  std::optional<kernel::PmuAlias> find_alias(const Pmu& pmu, std::string_view name);

  // To end the message about an unknown name. Empty if the user has given tables.
  std::string where_to_get_more(std::string_view kind);

 private:
  Host host_;
  kernel::Machine machine_;
  std::string core_type_;
  std::optional<CpuId> cpu_;
  std::optional<VendorTables> tables_;
  std::optional<kernel::Tracefs> tracefs_;
  std::optional<std::vector<kernel::Pmu>> devices_;
  std::optional<std::vector<Pmu>> pmus_;
};

}  // namespace perfhost::events

#include "engine/query/recording.hpp"
#include "engine/sources/records/resolver.hpp"
#include "engine/tracepoints/tracepoints.hpp"

namespace perfhost::profile {

tracing::Tracepoints& Recording::tracepoints() {
  if (tracepoints_) return *tracepoints_;
  const auto find_function = [this](std::uint64_t address) -> tracing::KernelFunction {
    const auto* mapping = resolver_ ? resolver_->kernel_mapping_at(address) : nullptr;
    if (mapping == nullptr) return {};
    const auto& binary = catalog_.files[mapping->file].binary;
    const auto function = binary ? binary->function_at(address + mapping->bias) : std::nullopt;
    if (!function) return {};
    return {names_.demangler().choose(function->aliases).name, function->start - mapping->bias};
  };
  const auto feature = reader_.metadata().feature(perfdata::Feature::tracing_data);
  tracepoints_ = std::make_shared<tracing::Tracepoints>(
      perfdata::read_tracing_data(feature ? feature->rest() : ""), find_function);
  return *tracepoints_;
}

const tracing::Tracepoint* Recording::tracepoint(std::uint32_t event) {
  const auto& attributes = events()[event].attributes;
  return attributes.type == PERF_TYPE_TRACEPOINT ? tracepoints().find(attributes.config) : nullptr;
}

}  // namespace perfhost::profile

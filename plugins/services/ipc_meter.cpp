#include "ipc_meter.hpp"

#include "engine/query/annotation/annotator.hpp"

namespace perfhost::services {
namespace {

using frontend::FunctionIpc;

std::optional<FunctionIpc> ipc_of(const annotation::EventGroup& group,
                                  const annotation::FunctionHits& hits) try {
  if (!hits.file->binary) return std::nullopt;
  annotation::SourceFiles no_sources({});
  const auto function = annotation::annotate(group, hits, no_sources, {.finds_lines = false});
  const auto mean = function.timing.instructions_per_cycle();
  return mean ? std::optional(FunctionIpc{*mean, function.timed_percent()}) : std::nullopt;
} catch (const symbols::MissingCode&) {
  return std::nullopt;
}

class AnnotatingMeter final : public frontend::IpcMeter {
 public:
  explicit AnnotatingMeter(query::Recording& recording) : recording_(recording), sums_(recording) {}

  void add(const model::Batch& batch) override {
    if (!batch.details.empty()) sums_.add_branches(batch);
  }

  std::vector<std::optional<FunctionIpc>> measure(const grouping::EventSet& events,
                                                  std::span<const SymbolId> functions) override {
    const auto timed = sums_.of(events);
    std::map<std::pair<const model::File*, std::uint64_t>, std::optional<FunctionIpc>> by_start;
    for (const auto& hits : timed.functions)
      by_start[{hits.file, hits.function.start}] = ipc_of(timed.group, hits);
    std::vector<std::optional<FunctionIpc>> all;
    for (const SymbolId id : functions) {
      const auto& symbol = recording_.names().symbol(id);
      all.push_back(by_start[{&recording_.catalog().files[symbol.file], symbol.start}]);
    }
    return all;
  }

 private:
  query::Recording& recording_;
  annotation::HitSums sums_;
};

}  // namespace

std::unique_ptr<frontend::IpcMeter> make_ipc_meter(query::Recording& recording) {
  return std::make_unique<AnnotatingMeter>(recording);
}

}  // namespace perfhost::services

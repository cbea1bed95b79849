#include "engine/model/sample_source.hpp"

#include <utility>

#include "engine/symbols/symbol_sources.hpp"

namespace perfhost::model {

SampleSource::SampleSource(const Host& host, ReadSettings settings)
    : host_(host), settings_(std::move(settings)), names_(host, catalog_, executor_) {
  if (!settings_.demangles) names_.demangler().leave_names_mangled();
}

void SampleSource::describe(Description description, timespec modified,
                            std::string kernel_build_id) {
  description_ = std::move(description);
  origin_ = {description_.host,
             description_.release,
             description_.architecture,
             std::move(kernel_build_id),
             modified,
             kernel::Machine::from_environment(),
             settings_.paths,
             std::make_shared<symbols::SymbolSources>(
                 host_, symbols::SymbolSources::Settings{settings_.downloads, settings_.progress})};
}

LocationId SampleSource::look_up(Lookup how, const Process& process, std::uint64_t address) {
  auto& locator = locator_ ? *locator_ : locator_.emplace(catalog_);
  CatalogDraft draft(catalog_);
  locator.write_to(draft);
  const LocationId found = (locator.*how)({&process, &history_.kernel()}, address);
  draft.commit(catalog_, names_);
  return draft.committed(found);
}

LocationId SampleSource::locate(const Task& task, std::uint64_t address) {
  return look_up(&AddressLocator::locate_anywhere, *task.process, address);
}

LocationId SampleSource::locate_at(ThreadId thread, std::uint64_t time, std::uint64_t address) {
  const std::int32_t pid = catalog_.threads[thread].pid;
  const auto states = history_.states_from(pid, time);
  const auto* known = states.empty() ? history_.find_process(pid) : &states.front().process;
  if (!states.empty() && states.front().start > time) known = nullptr;
  auto process = known != nullptr ? *known : Process();
  // Only a stack can lead into the program that an exec has replaced.
  if (std::exchange(process.before_exec, {})) history_.mark_changed(process);
  for (auto& jit : process.jits) {
    if (!jit.is_inherited) jit.epoch = jit.table->epoch_at(time);
    history_.mark_changed(process);
  }
  return look_up(&AddressLocator::locate_data, process, address);
}

}  // namespace perfhost::model

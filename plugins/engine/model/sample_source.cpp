#include "engine/model/sample_source.hpp"

#include <utility>

#include "engine/symbols/symbol_sources.hpp"

namespace perfhost::model {

SampleSource::SampleSource(const Host& host, ReadSettings settings)
    : host_(host), settings_(std::move(settings)), names_(host, catalog_) {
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

}  // namespace perfhost::model

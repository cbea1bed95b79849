#include "frontend/workflows/record.hpp"

#include "engine/rewrite/embedding.hpp"
#include "engine/query/quality/quality.hpp"

namespace perfhost {
namespace {

// Nobody expects the end of a recording to wait for downloads.
model::ReadSettings settings_with(const symbols::HeldFiles& held) {
  return {.inlines = false,
          .ordered_samples = false,
          .advice = model::Advice::none,
          .downloads = false,
          .hardware_trace = false,
          .paths = {.held = &held}};
}

}  // namespace

void embed_symbols_in(const Host& host, const std::string& path, const symbols::HeldFiles& held,
                      rewrite::Extent extent) {
  try {
    rewrite::embed_symbols(host, path, true, settings_with(held), extent);
  } catch (const std::runtime_error& error) {
    throw Error(path + " is whole, but its symbols could not be embedded: " + error.what());
  }
}

bool sum_up_quality(const Host& host, const std::string& path, const symbols::HeldFiles& held) {
  query::Recording recording(host, perfdata::Input::open(path, true), settings_with(held));
  query::Quality quality;
  while (const auto* batch = recording.next()) quality.count(*batch);
  auto flaws = quality.flaws(recording, query::Occasion::recording);
  std::erase_if(flaws, [](const auto& flaw) { return !flaw.is_notable; });
  for (const auto& flaw : flaws) host.warn(flaw.text());
  return flaws.empty();
}

}  // namespace perfhost

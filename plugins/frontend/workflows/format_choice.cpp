#include "frontend/workflows/format_choice.hpp"

#include <perfhost/format.h>

#include <perfhost/options.hpp>

namespace perfhost::frontend {

std::string format_for(const Host& host, const std::string& path) {
  std::string best;
  std::size_t longest = 0;
  std::string choices;
  for (const auto& provider : host.providers()) {
    if (std::string_view(provider.interface_id) != PERFHOST_FORMAT_1) continue;
    const auto endings = split_list(provider.selector);
    for (const auto& ending : endings) {
      if (path.ends_with(ending) && ending.size() > longest) {
        longest = ending.size();
        best = provider.name;
      }
    }
    if (endings.empty() || provider.problem != nullptr) continue;
    choices.append("\n  ").append(provider.name).append(" (").append(provider.selector) += ')';
  }
  if (!best.empty()) return best;
  // The destination may be a connection string with a password, so it is not repeated.
  throw UsageError("name a format with --format, or end -o FILE as one of these does:" + choices);
}

}  // namespace perfhost::frontend

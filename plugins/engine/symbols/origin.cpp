#include "engine/symbols/origin.hpp"

#include <fmt/format.h>

namespace perfhost::symbols {

bool Origin::is_another_host() const { return !host_name.empty() && host_name != here.host_name(); }

Origin::Verdict Origin::compare_kernel() const {
  const auto running = here.kernel_build_id();
  if (!kernel_build_id.empty() && !running.empty()) {
    return build_ids_match(kernel_build_id, running) ? Verdict::same : Verdict::different;
  }
  if (is_another_host() || (!release.empty() && release != here.release()) ||
      (!architecture.empty() && architecture != kernel::Machine::architecture())) {
    return Verdict::different;
  }
  return release.empty() ? Verdict::cannot_tell : Verdict::same;
}

std::string to_hex(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return text;
}

bool build_ids_match(std::string_view recorded, std::string_view actual) {
  actual = actual.substr(0, 20);
  return !actual.empty() && recorded.starts_with(actual) &&
         recorded.find_first_not_of('\0', actual.size()) == std::string_view::npos;
}

}  // namespace perfhost::symbols

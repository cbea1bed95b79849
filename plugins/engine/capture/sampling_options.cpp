#include "capture/sampling_options.hpp"

#include <fmt/core.h>
#include <pwd.h>

namespace perfhost::capture {

void declare_rate(Options& options, SamplingRequest& sampling) {
  options.on_value(
      "freq,F", "HZ", "Samples a second, or 'max' (default: 4000)", [&](std::string_view text) {
        sampling.frequency = text == "max" ? highest_frequency : parse_number<std::uint64_t>(text);
      });
  options.value("count,c", sampling.period, "N", "Take a sample every N events");
  options.on_value(
      "mmap-pages,m", "PAGES", "Each CPU's buffer, in pages or as a size such as 8M",
      [&](std::string_view text) { sampling.buffer_pages = parse_buffer_pages(text); });
}

void declare_user(Options& options, TargetRequest& target) {
  options.on_value(
      "uid,u", "USER", "Sample all the running processes of this user", [&](std::string_view text) {
        const auto* entry = getpwnam(std::string(text).c_str());
        if (entry == nullptr && text.find_first_not_of("0123456789") != std::string_view::npos) {
          throw Error(fmt::format("there is no user '{}'", text));
        }
        target.user = entry != nullptr ? entry->pw_uid : parse_number<std::uint32_t>(text);
      });
}

}  // namespace perfhost::capture

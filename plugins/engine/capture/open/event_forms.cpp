#include "engine/capture/open/event_forms.hpp"

#include <array>
#include <cstring>
#include <system_error>
#include <utility>

namespace perfhost::capture {
namespace {

using events::EventRequest;

// Each takes out what one release of Linux added, the newest first.
constexpr auto steps_back = std::to_array<void (*)(perf_event_attr&)>({
    [](perf_event_attr& form) {  // 6.12
      if ((form.sample_type & PERF_SAMPLE_READ) != 0) form.inherit = 0;
    },
    [](perf_event_attr& form) { form.read_format &= ~std::uint64_t{PERF_FORMAT_LOST}; },  // 6.0
    [](perf_event_attr& form) {                                                           // 5.12
      form.build_id = 0;
      if ((form.sample_type & PERF_SAMPLE_WEIGHT_STRUCT) != 0)
        form.sample_type ^= PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_WEIGHT;
    },
    [](perf_event_attr& form) { form.ksymbol = 0; },  // 5.1
});

// Those that lose least come first.
std::vector<perf_event_attr> forms_of(const EventRequest& event) {
  std::vector<perf_event_attr> ages = {event.attributes};
  for (const auto step_back : steps_back) {
    auto older = ages.back();
    step_back(older);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): it has no padding.
    if (std::memcmp(&older, &ages.back(), sizeof(older)) != 0) ages.push_back(older);
  }
  std::vector<perf_event_attr> forms;
  const int lowest = static_cast<int>(event.attributes.precise_ip);
  for (int precision = event.highest_precision ? 3 : lowest; precision >= lowest; --precision) {
    for (auto form : ages) {
      form.precise_ip = static_cast<unsigned>(precision) & 3U;
      forms.push_back(form);
      form.exclude_guest = !form.exclude_guest;
      if (!event.names_side) forms.push_back(form);
    }
  }
  return forms;
}

kernel::Counter open_first_form(EventRequest& event, kernel::Site site,
                                const kernel::Counter* leader) {
  const auto forms = forms_of(event);
  for (auto form = forms.begin();; ++form) {
    try {
      kernel::Counter counter(*form, site, leader, event.config3);
      event.attributes = *form;
      return counter;
    } catch (const std::system_error& error) {
      const int number = error.code().value();
      // AMD's precise sampling is another PMU, which may be absent or need more privilege.
      const bool is_too_precise = form->precise_ip > event.attributes.precise_ip && number != ESRCH;
      if (form + 1 == forms.end() || (number != EINVAL && number != EOPNOTSUPP && !is_too_precise))
        throw;
    }
  }
}

}  // namespace

kernel::Counter open_nearest_form(EventRequest& event, kernel::Site site,
                                  const kernel::Counter* leader) {
  // Recent kernels refuse an ordinary user the kernel's frames, even for samples of user space.
  if (event.attributes.exclude_kernel &&
      (event.attributes.sample_type & PERF_SAMPLE_CALLCHAIN) != 0) {
    event.attributes.exclude_callchain_kernel = 1;
  }
  try {
    return open_first_form(event, site, leader);
  } catch (const std::system_error& error) {
    const int number = error.code().value();
    if (!event.own_config || (number != ENOENT && number != EINVAL)) throw;
  }
  // Before Linux 6.6, a generic event cannot be tied to one of ARM's kinds of core.
  auto raw = event;
  raw.attributes.type = static_cast<std::uint32_t>(event.attributes.config >> PERF_PMU_TYPE_SHIFT);
  raw.attributes.config = *std::exchange(raw.own_config, std::nullopt);
  auto counter = open_first_form(raw, site, leader);
  event = std::move(raw);
  return counter;
}

}  // namespace perfhost::capture

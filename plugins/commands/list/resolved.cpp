#include "resolved.hpp"

#include <nlohmann/json.hpp>

namespace perfhost::listing {

std::string describe_resolved(std::span<const events::EventRequest> events) {
  auto array = nlohmann::ordered_json::array();
  std::size_t leader = 0;
  for (const auto& event : events) {
    if (!event.is_member) leader = array.size();
    const auto& attributes = event.attributes;
    array.push_back({{"name", event.name},
                     {"type", attributes.type},
                     {"config", attributes.config},
                     {"config1", attributes.config1},
                     {"config2", attributes.config2},
                     {"sample_period", attributes.sample_period},
                     {"exclude_user", +attributes.exclude_user},
                     {"exclude_kernel", +attributes.exclude_kernel},
                     {"exclude_hv", +attributes.exclude_hv},
                     {"exclude_guest", +attributes.exclude_guest},
                     {"exclude_host", +attributes.exclude_host},
                     {"precise_ip", +attributes.precise_ip},
                     {"leader", leader},
                     {"group_name", nullptr}});
    if (!event.group_name.empty()) array.back()["group_name"] = event.group_name;
  }
  return array.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace perfhost::listing

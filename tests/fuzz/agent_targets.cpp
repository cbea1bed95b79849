#include <cstdlib>
#include <stdexcept>

#include "engine/query/windows/labels.hpp"
#include "engine/query/windows/window_file.hpp"
#include "support/content_ids.hpp"
#include "support/printable.hpp"
#include "targets.hpp"

namespace perfhost::fuzz {

// The input is taken both as a file of the spool and as what is inside its frame, since a mutation
// seldom gets past the checksum.
bool parse_window_file(std::string_view input) try {
  const auto window =
      input.starts_with("PHWINDOW") ? windows::unpack_window(input) : windows::decode_window(input);
  const auto again = windows::unpack_window(windows::pack_window(window));
  if (again.id != window.id || content_id(again) != content_id(window)) std::abort();
  return true;
} catch (const std::runtime_error&) {
  return false;
}

Seeds window_file_seeds() {
  Window window{1, 60, 120};
  auto& profile = window.profile;
  profile.frames = {{.function = "main", .file = "/bin/api"}, {.build_id = "ab", .address = 16}};
  profile.add_stack(std::vector<std::uint32_t>{1, 0});
  profile.add_stack(std::vector<std::uint32_t>{0});
  profile.series = {{"cpu-clock", "nanoseconds", {{"host", "web-1"}, {"service", "api"}}}};
  profile.sums = {{0, 0, 0, 3, 30}, {0, 1, 0, 1, 10}};
  return {windows::encode_window(window), windows::pack_window(window)};
}

// Any user may name a cgroup.
bool parse_cgroup_list(std::string_view input) {
  const auto labels = windows::labels_of_cgroup(windows::telling_cgroup(input));
  for (const auto& [name, value] : labels) {
    if (value.empty() || printable(value) != value) std::abort();
  }
  return !labels.empty();
}

Seeds cgroup_list_seeds() {
  const std::string id(64, 'a');
  return {"2:cpu:/\n1:name=systemd:/system.slice/db@15\\x2dmain.service\n", "0::/lxc.payload.web\n",
          "0::/kubepods-pod12345678_aaaa_bbbb_cccc_1234567890ab.slice/crio-" + id + ".scope\n"};
}

}  // namespace perfhost::fuzz

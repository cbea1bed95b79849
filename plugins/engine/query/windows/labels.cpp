#include "engine/query/windows/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/label_names.hpp"
#include "support/printable.hpp"
#include "support/text_scanner.hpp"

namespace perfhost::windows {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdef";

std::string_view without_ending(std::string_view text, std::string_view ending) {
  return text.ends_with(ending) ? text.substr(0, text.size() - ending.size()) : text;
}

// systemd writes "\x2d" for a dash.
std::string unescaped(std::string_view unit) {
  std::string name;
  while (!unit.empty()) {
    const bool is_escape = unit.starts_with("\\x") &&
                           std::min(unit.find_first_not_of(hex_digits, 2), unit.size()) >= 4;
    name += is_escape ? static_cast<char>(TextScanner(unit.substr(2, 2)).number(16)) : unit.front();
    unit.remove_prefix(is_escape ? 4 : 1);
  }
  return printable(name);
}

// As in "ID", "docker-ID.scope" or "kubepods.slice:cri-containerd:ID". conmon only watches one.
std::string_view container_id_in(std::string_view folder) {
  constexpr std::size_t digits = 64;
  const auto stem = without_ending(folder, ".scope");
  const auto id = stem.substr(stem.find_last_not_of(hex_digits) + 1);
  return id.size() == digits && stem.find("conmon") == stem.npos ? id : std::string_view();
}

std::string container_name_in(std::string_view folder) {
  constexpr std::string_view of_lxc = "lxc.payload.";
  return folder.starts_with(of_lxc) ? printable(folder.substr(of_lxc.size())) : "";
}

// As in "podUID" or "kubepods-burstable-podUID.slice", which has underscores for the dashes.
std::string pod_id_in(std::string_view folder) {
  const auto stem = folder.substr(0, folder.find(".slice"));
  const std::size_t start = stem.starts_with("pod") ? 0 : stem.rfind("-pod");
  if (start == stem.npos) return {};
  std::string id(stem.substr(stem.find("pod", start) + 3));
  std::ranges::replace(id, '_', '-');
  const bool is_id =
      (id.size() == 36 || id.size() == 32) && id.find_first_not_of("0123456789abcdef-") == id.npos;
  return is_id ? id : "";
}

// "user@1000.service" holds all that a user runs, which is no one service.
std::string unit_in(std::string_view folder) {
  const auto unit = without_ending(folder, ".service");
  return unit != folder && !unit.starts_with("user@") ? unescaped(unit) : "";
}

bool is_name_of_label(std::string_view name) {
  constexpr std::size_t longest = 64;
  const auto is_letter = [](char each) {
    return (each >= 'a' && each <= 'z') || (each >= 'A' && each <= 'Z') || each == '_';
  };
  return !name.empty() && name.size() <= longest && is_letter(name.front()) &&
         std::ranges::all_of(
             name, [&](char each) { return is_letter(each) || (each >= '0' && each <= '9'); });
}

}  // namespace

// What lies further in outranks what holds it: a container may run systemd, or more containers.
Labels labels_of_cgroup(std::string_view path) {
  constexpr std::size_t short_id = 12;  // As `docker ps` shows it.
  Labels labels;
  const auto set = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) labels[std::string(name)] = value;
  };
  for (TextScanner folders(without_ending(path, " (deleted)")); !folders.done();) {
    const auto folder = folders.until('/');
    const auto id = container_id_in(folder);
    const auto name = container_name_in(folder);
    set(label_names::pod, pod_id_in(folder));
    set(label_names::container, id.empty() ? name : id);
    set(label_names::service, name.empty() ? unit_in(folder) : name);
    // Podman puts this one in the unit that was written to run it.
    if (!folder.starts_with("libpod-payload-") || !labels.contains(label_names::service))
      set(label_names::service, id.substr(0, short_id));
  }
  return labels;
}

std::string_view telling_cgroup(std::string_view list) {
  std::string_view best;
  std::size_t best_rank = 0;
  for (TextScanner lines(list); !lines.done();) {
    TextScanner line(lines.line());
    line.until(':');
    const auto controllers = line.until(':');
    const auto path = line.rest();
    // In version 1, only systemd's own hierarchy is sure to go all the way to the unit.
    const std::size_t count = labels_of_cgroup(path).size();
    const std::size_t rank = 2 * count + (controllers == "name=systemd" ? 1 : 0);
    if (count == 0 || rank <= best_rank) continue;
    best = path;
    best_rank = rank;
  }
  return best;
}

void add_label(Labels& labels, std::string_view text) {
  constexpr std::size_t longest_value = 1024;
  constexpr auto reserved = std::to_array<std::string_view>(
      {"event", "since", "until", label_names::state, label_names::reason});
  const std::size_t equals = text.find('=');
  if (equals == text.npos || equals + 1 == text.size())
    throw UsageError(fmt::format("expected NAME=VALUE, not '{}'", printable(text)));
  const auto name = text.substr(0, equals);
  const auto value = text.substr(equals + 1);
  if (!is_name_of_label(name)) {
    throw UsageError(fmt::format(
        "'{}' is no name for a label: use up to 64 letters, digits and underscores, and no digit "
        "first",
        printable(name)));
  }
  if (std::ranges::count(reserved, name) != 0)
    throw UsageError(fmt::format("'{}' has a meaning of its own in a store", name));
  if (value.size() > longest_value || !is_printable_text(value))
    throw UsageError(fmt::format("the value of '{}' must be up to 1024 bytes of text", name));
  if (!labels.emplace(name, value).second)
    throw UsageError(fmt::format("the label '{}' is given twice", name));
}

}  // namespace perfhost::windows

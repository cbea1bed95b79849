// The structs of store.h as values.
#pragma once

#include <perfhost/store.h>

#include <functional>
#include <map>
#include <perfhost/plugin.hpp>
#include <span>
#include <string>
#include <vector>

namespace perfhost {

struct StoredFrame {
  std::string function = {};
  std::string file = {};
  std::string source = {};
  std::uint64_t line = 0;
  std::string parameters = {};
  std::string declared_in = {};
  std::string build_id = {};
  std::uint64_t address = 0;
  std::uint32_t file_kind = 0;
  std::uint32_t mode = 0;
  std::uint32_t flags = 0;

  auto operator<=>(const StoredFrame&) const = default;
};

using Labels = std::map<std::string, std::string, std::less<>>;

struct Series {
  std::string event = {};
  std::string unit = {};
  Labels labels = {};

  // Empty if it is absent. "event" gives the event.
  std::string_view label(std::string_view name) const {
    if (name == "event") return event;
    const auto found = labels.find(name);
    return found != labels.end() ? std::string_view(found->second) : std::string_view();
  }

  auto operator<=>(const Series&) const = default;
};

using StoredSum = perfhost_stored_sum;

struct StoredProfile {
  std::vector<StoredFrame> frames = {};
  std::vector<std::uint64_t> stack_offsets = {0};
  std::vector<std::uint32_t> stack_frames = {};
  std::vector<Series> series = {};
  std::vector<StoredSum> sums = {};

  std::uint32_t stack_count() const { return static_cast<std::uint32_t>(stack_offsets.size() - 1); }

  // Indexes of frames, the innermost first.
  std::span<const std::uint32_t> stack(std::uint32_t index) const {
    return {stack_frames.data() + stack_offsets[index],
            stack_frames.data() + stack_offsets[index + 1]};
  }

  std::uint32_t add_stack(std::span<const std::uint32_t> innermost_first) {
    stack_frames.insert(stack_frames.end(), innermost_first.begin(), innermost_first.end());
    stack_offsets.push_back(stack_frames.size());
    return stack_count() - 1;
  }
};

struct Window {
  std::uint64_t id = 0;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  StoredProfile profile = {};
};

enum class WindowOutcome : std::uint8_t {
  stored = PERFHOST_WINDOW_STORED,
  known = PERFHOST_WINDOW_KNOWN,
  expired = PERFHOST_WINDOW_EXPIRED
};

struct LabelMatch {
  std::string name;
  std::string value;
  bool is_negated = false;
};

struct StoreSelection {
  std::vector<LabelMatch> matches = {};
  std::uint64_t from = 0;
  std::uint64_t until = 0;
  std::vector<std::string> kept_labels = {};
  bool keeps_all_labels = false;
  std::uint64_t slot_width = 0;
  bool has_stacks = true;
};

struct SeriesSummary {
  Series series;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t windows = 0;
  std::uint64_t samples = 0;
  std::uint64_t period = 0;
  std::uint64_t sums = 0;
};

struct StoreStatus {
  std::uint32_t retention_days = PERFHOST_DEFAULT_RETENTION_DAYS;
  std::uint64_t bytes = 0;
};

struct StoreLayout {
  std::string cluster = {};
  std::vector<std::string> nodes = {};
};

}  // namespace perfhost

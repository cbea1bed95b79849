#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <perfhost/importer.hpp>

#include "fields.hpp"
#include "tables.hpp"

namespace perfhost::pprof {

// The thread that a sample's labels tell of. The format fixes no keys, so these are the usual ones.
class ThreadLabels {
 public:
  void read(const Tables& tables, std::string_view message) {
    const Numbers<Label> label(message);
    const auto key = tables.string(label[Label::key]);
    const auto text = tables.string(label[Label::text]).substr(0, longest_name);
    const auto is_among = [&](const auto& keys) { return std::ranges::count(keys, key) != 0; };
    if (is_among(name_keys) && !text.empty()) name_ = text;
    if (is_among(pid_keys)) pid_ = id_in(text, label[Label::number]);
    if (is_among(tid_keys)) tid_ = id_in(text, label[Label::number]);
  }

  std::uint32_t add_to(const Import& import) const {
    if (name_.empty() && pid_ == -1 && tid_ == -1) return 0;
    // A process that is not split into threads stands as its main thread.
    return import.thread(name_, pid_, tid_ != -1 ? tid_ : pid_);
  }

 private:
  static constexpr std::size_t longest_name = 256;
  static constexpr auto name_keys =
      std::to_array<std::string_view>({"thread", "thread_name", "thread name", "comm"});
  static constexpr auto pid_keys = std::to_array<std::string_view>({"pid", "process_id"});
  static constexpr auto tid_keys =
      std::to_array<std::string_view>({"tid", "thread_id", "thread id"});

  // -1 for what is no kernel's id, such as the address of a pthread.
  static std::int32_t id_in(std::string_view text, std::uint64_t number) {
    const char* end = text.data() + text.size();
    if (!text.empty()) {
      const auto [stop, error] = std::from_chars(text.data(), end, number);
      if (stop != end || error != std::errc()) return -1;
    }
    return number <= INT32_MAX ? static_cast<std::int32_t>(number) : -1;
  }

  std::string_view name_;
  std::int32_t pid_ = -1;
  std::int32_t tid_ = -1;
};

}  // namespace perfhost::pprof

// The C++ side of threads.h.
#pragma once

#include <perfhost/threads.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <perfhost/host.hpp>
#include <vector>

namespace perfhost {

// Where the host has no threads to give, all runs on the caller's.
class Threads {
 public:
  using Job = std::function<void(std::size_t index, std::uint32_t thread)>;

  explicit Threads(const Host& host) : host_(host) {}

  void for_each(std::size_t count, const Job& job) const { run(table_for(count), count, job, {}); }

  // Has `make` fill a Part for each index, and hands those to `take` in order. Parts are reused.
  template <typename Part>
  void make_in_order(std::size_t count, const auto& make, const auto& take) const {
    struct alignas(128) Own {  // Neighbours would share a cache line.
      Part part;
    };
    const auto table = table_for(count);
    std::vector<Own> parts(table ? table->count() : 1);
    run(
        table, count,
        [&](std::size_t index, std::uint32_t thread) { make(index, parts[thread].part); },
        [&](std::size_t, std::uint32_t thread) { take(parts[thread].part); });
  }

 private:
  using Table = std::optional<perfhost_threads>;

  Table table_for(std::size_t count) const {
    const auto serves = [](const perfhost_provider& provider) {
      return provider.interface_id == std::string_view(PERFHOST_THREADS_1) &&
             provider.problem == nullptr;
    };
    if (count < 2 || std::ranges::none_of(host_.providers(), serves)) return std::nullopt;
    return host_.load<perfhost_threads>(PERFHOST_THREADS_1, PERFHOST_THREADS_NAME).table;
  }

  template <std::size_t Step>
  static perfhost_status call(void* steps, std::uint64_t index, std::uint32_t thread) {
    return guarded([&] { (*static_cast<const Job**>(steps)[Step])(index, thread); });
  }

  static void run(const Table& table, std::size_t count, const Job& job, const Job& finish) {
    const Job* steps[] = {&job, &finish};  // NOLINT(*-avoid-c-arrays)
    if (table)
      return check(
          table->run(count, static_cast<void*>(steps), call<0>, finish ? call<1> : nullptr));
    for (std::size_t index = 0; index < count; ++index) {
      job(index, 0);
      if (finish) finish(index, 0);
    }
  }

  Host host_;
};

}  // namespace perfhost

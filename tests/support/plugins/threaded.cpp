// Keys and formats that do and do not ask for threads.
#include <map>
#include <perfhost/format.hpp>
#include <perfhost/sort_key.hpp>
#include <perfhost/threads.hpp>
#include <thread>

namespace {

using perfhost::Sample;

struct OnFirstThread {
  std::string_view value(const Sample& sample) const {
    return std::this_thread::get_id() == first && sample.count == 1 ? "yes" : "no";
  }
  std::thread::id first = std::this_thread::get_id();
};

std::string_view odd_cpu(const Sample& sample) { return sample.cpu % 2 != 0 ? "odd" : "even"; }

std::uint64_t nosy(const Sample& sample, const perfhost::Profile& profile) {
  return profile.location(sample.location).address;
}

struct Counted {
  explicit Counted(const perfhost::Output& destination) : output(destination) {}
  static void begin(const perfhost::Profile& /*profile*/) {}
  void write(const perfhost::Samples& samples) {
    for (const auto sample : samples) count += key.value(sample) == "yes" ? 1U : 0U;
  }
  void end() const {
    output.write(std::to_string(count) + " samples, one by one, on one thread\n");
  }

  perfhost::Output output;
  OnFirstThread key;
  std::size_t count = 0;
};

struct Timeline {
  static constexpr std::uint64_t width = 5'000'000;

  explicit Timeline(const perfhost::Output& destination) : output(destination) {}
  static void begin(const perfhost::Profile& /*profile*/) {}
  void write(const perfhost::Samples& samples) {
    for (const auto sample : samples) {
      if (slots.empty()) start = sample.time;
      slots[(sample.time - start) / width] += sample.period;
      has_sums = has_sums || sample.count > 1;
    }
  }
  perfhost::TimeSlots time_slots() const { return {start, width}; }
  void end() const {
    output.write(has_sums ? "some are sums\n" : "none is a sum\n");
    for (const auto& [slot, period] : slots)
      output.write(std::to_string(slot) + " " + std::to_string(period) + "\n");
  }

  perfhost::Output output;
  std::uint64_t start = 0;
  std::map<std::uint64_t, std::uint64_t> slots;
  bool has_sums = false;
};

struct Squares {
  static constexpr auto abilities = PERFHOST_FORMAT_SUMS;

  explicit Squares(const perfhost::Output& destination) : output(destination) {}
  static void begin(const perfhost::Profile& /*profile*/) {}
  static void write(const perfhost::Samples& /*samples*/) {}
  void end() const {
    perfhost::Threads(output.host())
        .make_in_order<std::string>(
            1000,
            [](std::size_t index, std::string& text) {
              text = std::to_string(index * index) + "\n";
            },
            [this](const std::string& text) { output.write(text); });
  }

  perfhost::Output output;
};

}  // namespace

PERFHOST_PLUGIN(perfhost::sort_key<OnFirstThread>("on_first_thread", "First"),
                perfhost::sort_key<odd_cpu>("odd_cpu", "Odd"),
                concurrent(perfhost::sort_key<odd_cpu>("concurrent_odd_cpu", "Odd")),
                concurrent(perfhost::sort_key<nosy>("nosy", "Nosy")),
                perfhost::format<Counted>("counted", "The number of samples"),
                perfhost::format<Timeline>("timeline", "The period of each slot of time"),
                perfhost::format<Squares>("squares", "Square numbers"))

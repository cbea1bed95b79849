// perfhost --plugin generated-fleet.so generate-fleet STORE SERVICES
//
// Writes an hour of yesterday for each host, as its agent would. Eight hosts share four services.
// A service has five million samples in 25,000 stacks, of which the Nth is N times as rare as the
// first. So a small fleet is a fair sample of a large one.
#include <cmath>
#include <ctime>
#include <perfhost/command.hpp>
#include <perfhost/store.hpp>
#include <random>

namespace {

constexpr std::uint32_t hosts_a_service = 8;
constexpr std::uint32_t samples_a_minute = 10'417;  // Of one service on one host.
constexpr std::uint32_t services_a_host = 4;
constexpr std::uint32_t stacks_a_service = 25'000;
constexpr std::uint32_t functions_a_service = 2'000;
constexpr std::uint64_t second = 1'000'000'000;
constexpr std::uint64_t period = second / 19;

using Stack = std::vector<std::uint32_t>;

// Each stack leaves an earlier one a few frames from its end, as the paths of a call tree do.
std::vector<Stack> stacks_of_service(std::uint32_t service) {
  std::minstd_rand random(service + 1);
  std::vector<Stack> stacks{{11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0}};
  while (stacks.size() < stacks_a_service) {
    Stack stack(1 + random() % 5);
    for (auto& function : stack) function = random() % functions_a_service;
    const auto& earlier = stacks[random() % stacks.size()];
    const auto left_out = std::min<std::size_t>(random() % 5, earlier.size() - 1);
    stack.insert(stack.end(), earlier.begin() + static_cast<std::ptrdiff_t>(left_out),
                 earlier.end());
    stacks.push_back(std::move(stack));
  }
  return stacks;
}

class GeneratedHost {
 public:
  GeneratedHost(std::uint32_t number, std::uint32_t service_count) : random_(number) {
    const std::uint32_t first = number / hosts_a_service * services_a_host;
    for (auto service = first; service < std::min(first + services_a_host, service_count);
         ++service)
      add_service("host-" + std::to_string(number), service);
  }

  const perfhost::Window& next_window(std::uint64_t start) {
    window_.id = random_();
    window_.start = start;
    window_.end = start + 60 * second;
    auto& profile = window_.profile;
    profile.sums.clear();
    profile.stack_frames.clear();
    profile.stack_offsets = {0};
    std::vector<std::uint64_t> counts(stacks_.size());
    std::uniform_real_distribution<double> log_of_rank(0, std::log(stacks_a_service));
    for (std::uint64_t sample = 0; sample < samples_a_minute * profile.series.size(); ++sample) {
      const auto rank = static_cast<std::size_t>(std::exp(log_of_rank(random_)));
      ++counts[sample / samples_a_minute * stacks_a_service + rank - 1];
    }
    for (std::uint32_t index = 0; index < counts.size(); ++index) {
      if (counts[index] == 0) continue;
      profile.sums.push_back({index / stacks_a_service, profile.add_stack(stacks_[index]), 0,
                              counts[index], counts[index] * period});
    }
    return window_;
  }

 private:
  void add_service(const std::string& host, std::uint32_t service) {
    auto& profile = window_.profile;
    const auto name = "service-" + std::to_string(service);
    profile.series.push_back(
        {"cpu-clock", "nanoseconds", {{"host", host}, {"service", name}, {"process", name}}});
    const auto first_frame = static_cast<std::uint32_t>(profile.frames.size());
    for (std::uint32_t function = 0; function < functions_a_service; ++function) {
      profile.frames.push_back({"app" + std::to_string(service) + "::Module" +
                                    std::to_string(function / 20) + "::handle_request_" +
                                    std::to_string(function),
                                "/usr/bin/" + name});
    }
    for (auto& stack : stacks_of_service(service)) {
      for (auto& frame : stack) frame += first_frame;
      stacks_.push_back(std::move(stack));
    }
  }

  std::mt19937_64 random_;
  std::vector<Stack> stacks_;
  perfhost::Window window_;
};

struct GenerateFleet {
  static constexpr auto arguments = "STORE SERVICES";

  static int run(const perfhost::Invocation& invocation) {
    const auto& words = invocation.arguments;
    if (words.size() != 2) throw perfhost::UsageError(std::string("expected ") + arguments);
    const auto yesterday = static_cast<std::uint64_t>(std::time(nullptr) / 86'400 - 1) * 86'400;
    const auto services = static_cast<std::uint32_t>(std::stoul(words[1]));
    for (std::uint32_t number = 0; number / hosts_a_service * services_a_host < services;
         ++number) {
      GeneratedHost host(number, services);
      perfhost::Store store({invocation.host, words[0]});
      for (std::uint64_t minute = 0; minute < 60; ++minute)
        store.write(host.next_window((yesterday + minute * 60) * second));
    }
    return 0;
  }
};

}  // namespace

PERFHOST_PLUGIN(perfhost::command<GenerateFleet>("generate-fleet", "Fill a store for a benchmark"))

// `many-cpus PID CPUS FILE` records two seconds of so many simulated CPUs at 4 kHz, each with the
// samples of that process. It prints the microseconds of CPU time a sample: of the thread that
// drains, of the one that follows processes, and of all.
#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <thread>

#include "support/simulated_cpus.hpp"

namespace {

// Nanoseconds, by thread.
std::map<int, double> thread_times() {
  std::map<int, double> times;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::ifstream(task.path() / "schedstat") >> times[std::stoi(task.path().filename())];
  }
  return times;
}

void measure(int pid, std::size_t cpu_count, const std::string& path) {
  constexpr std::size_t samples_a_round = 200;  // Of 50 ms.
  constexpr std::size_t rounds = 40;
  const perfhost::test::RealSamples real(pid, 4000);
  perfhost::test::SimulatedCpus cpus(real, cpu_count, samples_a_round);
  perfhost::test::RecorderOfCpus recorder(real, cpus, {.path = path});
  // The kernel's work is on a thread that has ended by the time they are read.
  const auto run_round = [&] {
    std::jthread([&] { cpus.run(samples_a_round); }).join();
    recorder.drain(cpus.now());
    recorder.queue.settle(0);
  };
  const int follower = thread_times().rbegin()->first;
  // The first rounds load the rules, and touch the memory that later ones reuse.
  for (int round = 0; round < 4; ++round) run_round();
  auto before = thread_times();
  for (std::size_t round = 0; round < rounds; ++round) run_round();
  std::map<int, double> spent;
  double all = 0;
  for (const auto& [thread, time] : thread_times()) {
    all += spent[thread] =
        (time - before[thread]) / 1e3 / static_cast<double>(rounds * samples_a_round * cpu_count);
  }
  recorder.files.close({});
  fmt::print("{:.4f} {:.4f} {:.2f}\n", spent[getpid()], spent[follower], all);
}

}  // namespace

int main(int count, char** words) try {
  const std::vector<std::string> arguments(words + 1, words + count);
  measure(std::stoi(arguments.at(0)), std::stoul(arguments.at(1)), arguments.at(2));
} catch (const std::exception& error) {
  std::fprintf(stderr, "many-cpus: %s\n", error.what());
  return 1;
}

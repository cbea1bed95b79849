#include "engine/query/facts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "engine/sources/stored/store_source.hpp"
#include "support/printable.hpp"

namespace perfhost::query {

namespace {

// The name of the only process, if there is but one.
std::string lone_process(const model::Catalog& catalog) {
  const model::Thread* leader = nullptr;
  for (const auto& thread : catalog.threads) {
    if (thread.pid <= 0 || thread.pid != thread.tid || thread.name.starts_with(':')) continue;
    if (leader != nullptr && leader->pid != thread.pid) return {};
    leader = &thread;
  }
  return leader != nullptr ? leader->name : "";
}

// Only a word that a thread or a file was named after is known to be no argument.
std::string program_of(const model::SampleSource& source) {
  constexpr std::size_t longest_thread_name = 15;
  constexpr std::ptrdiff_t recorders_words = 2;
  const auto& catalog = source.catalog();
  std::set<std::string_view> threads;
  for (const auto& thread : catalog.threads) threads.insert(thread.name);
  const auto& words = source.description().command;
  auto word = std::ranges::find(words, "--");
  if (word == words.end()) word = words.begin() + std::min(recorders_words, std::ssize(words));
  for (; word != words.end(); ++word) {
    auto name = word->substr(word->rfind('/') + 1);
    auto start = name.substr(0, longest_thread_name);
    if (start.empty() || !threads.contains(start)) continue;
    return std::ranges::count(catalog.files, name, &model::File::name) != 0 ? name : start;
  }
  return lone_process(catalog);
}

// --off-cpu stores waits as samples of the clock, which otherwise all have one period. Only the
// command line says that it was given.
std::string running_period(const model::SampleSource& source) {
  const auto& words = source.description().command;
  const auto is_off_cpu = [](const std::string& word) {
    return word.starts_with("--of") && std::string_view("--off-cpu").starts_with(word);
  };
  if (source.events().empty() ||
      std::none_of(words.begin(), std::ranges::find(words, "--"), is_off_cpu))
    return {};
  const auto& clock = source.events().front().attributes;
  if (clock.type != PERF_TYPE_SOFTWARE || clock.config > PERF_COUNT_SW_TASK_CLOCK ||
      clock.sample_period == 0 || (clock.sample_type & PERF_SAMPLE_READ) != 0)
    return {};
  return std::to_string(clock.freq ? 1'000'000'000 / clock.sample_freq : clock.sample_period);
}

std::string memory_nodes_text(const model::Description& description) {
  std::vector<std::string> items;
  for (const auto& [node, ranges] : description.memory_nodes) {
    for (const auto& [first, last] : ranges)
      items.push_back(fmt::format("{}:{}-{}", node, first, last));
  }
  return fmt::to_string(fmt::join(items, " "));
}

std::string page_size_text(const model::SampleSource& source) {
  const std::uint32_t size = source.tracing_data().page_size;
  return size != 0 ? std::to_string(size) : "";
}

std::string raw_fact(const model::SampleSource& source, std::string_view name) {
  const auto& description = source.description();
  if (name == "path") return description.name;
  if (name == "host") return description.host;
  if (name == "release") return description.release;
  if (name == "architecture") return description.architecture;
  if (name == "cpu") return description.cpu;
  if (name == "command") return fmt::to_string(fmt::join(description.command, " "));
  if (name == "program") return program_of(source);
  if (name == "imported") return description.is_imported ? "yes" : "";
  if (const auto* store = dynamic_cast<const sources::StoreSource*>(&source); name == "store")
    return store != nullptr ? store->location() : "";
  if (name == "running-period") return running_period(source);
  if (name == "memory-nodes") return memory_nodes_text(description);
  if (name == "page-size") return page_size_text(source);
  if (name == "mode") return fmt::format("{:o}", description.mode);
  return {};
}

}  // namespace

std::string fact_of(const model::SampleSource& source, std::string_view name) {
  return printable(raw_fact(source, name));
}

}  // namespace perfhost::query

#include "engine/query/facts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "engine/symbols/printable.hpp"

namespace perfhost::profile {
namespace {

std::vector<std::string> command_of(const perfdata::Metadata& metadata) try {
  std::vector<std::string> command;
  auto words = metadata.feature(perfdata::Feature::command_line);
  for (std::uint32_t left = words ? words->u32() : 0; words && left != 0; --left) {
    command.emplace_back(words->counted_text());
  }
  return command;
} catch (const kernel::MalformedData&) {
  return {};
}

// The name of the only process, if there is but one.
std::string lone_process(const Catalog& catalog) {
  const Thread* leader = nullptr;
  for (const auto& thread : catalog.threads) {
    if (thread.pid <= 0 || thread.pid != thread.tid || thread.name.starts_with(':')) continue;
    if (leader != nullptr && leader->pid != thread.pid) return {};
    leader = &thread;
  }
  return leader != nullptr ? leader->name : "";
}

// Only a word that a thread or a file was named after is known to be no argument.
std::string program_of(const Recording& recording) {
  constexpr std::size_t longest_thread_name = 15;
  constexpr std::ptrdiff_t recorders_words = 2;
  const auto& catalog = recording.catalog();
  std::set<std::string_view> threads;
  for (const auto& thread : catalog.threads) threads.insert(thread.name);
  const auto words = command_of(recording.reader().metadata());
  auto word = std::ranges::find(words, "--");
  if (word == words.end()) word = words.begin() + std::min(recorders_words, std::ssize(words));
  for (; word != words.end(); ++word) {
    auto name = word->substr(word->rfind('/') + 1);
    auto start = name.substr(0, longest_thread_name);
    if (start.empty() || !threads.contains(start)) continue;
    return std::ranges::count(catalog.files, name, &File::name) != 0 ? name : start;
  }
  return lone_process(catalog);
}

std::string mode_of(const perfdata::Input& input) {
  const auto status = input.file.status();
  return fmt::format("{:o}", S_ISREG(status.st_mode) ? status.st_mode & ACCESSPERMS : 0600);
}

std::string raw_fact(const Recording& recording, std::string_view name) {
  using perfdata::Feature;
  const auto& metadata = recording.reader().metadata();
  if (name == "path") return recording.reader().input().name;
  if (name == "host") return metadata.feature_text(Feature::host_name);
  if (name == "release") return metadata.feature_text(Feature::os_release);
  if (name == "architecture") return metadata.feature_text(Feature::architecture);
  if (name == "cpu") return metadata.feature_text(Feature::cpu_description);
  if (name == "command") return fmt::to_string(fmt::join(command_of(metadata), " "));
  if (name == "program") return program_of(recording);
  if (name == "mode") return mode_of(recording.reader().input());
  return {};
}

}  // namespace

std::string fact_of(const Recording& recording, std::string_view name) {
  return symbols::printable(raw_fact(recording, name));
}

}  // namespace perfhost::profile

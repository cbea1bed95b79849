#include "recorded.hpp"

#include "engine/symbols/elf/elf_file.hpp"
#include "workloads.hpp"

namespace perfhost::self_test {

void require_symbols() {
  const auto file = symbols::ElfFile::open(plugin_path());
  if (!file || file->section(".symtab") == nullptr)
    throw Skip("the symbols of the workload were stripped from " + plugin_path());
}

void for_each_sample(Recording& recording, const std::function<void(const Sample&)>& visit) {
  while (const auto samples = recording.read()) {
    for (const auto sample : *samples) visit(sample);
  }
}

Words workload_frames(const Profile& profile, std::uint32_t stack) {
  Words names;
  while (stack != PERFHOST_NO_STACK) {
    const auto frame = profile.frame(stack);
    const auto name = profile.symbol(profile.location(frame.location).symbol).name;
    if (name.starts_with("self_test_")) {
      names.emplace_back(name);
    } else if (names.empty() || names.back() != "...") {
      names.emplace_back("...");
    }
    stack = frame.caller;
  }
  return names;
}

}  // namespace perfhost::self_test

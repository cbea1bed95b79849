#include "unwinders/java/unloading.hpp"

#include <chrono>
#include <utility>

#include "unwinders/java/paged_memory.hpp"

namespace perfhost::java {
namespace {

// Among those that jstat shows. 0 if there is none.
Address find_counter(const Memory& memory, const Layout& layout, std::string_view name) {
  const auto& at = layout.perf_data;
  const Address start = memory.pointer(layout.statics.perf_data);
  if (start == 0) return 0;
  const auto number = [&](Address address) { return memory.value<std::uint32_t>(address); };
  constexpr std::uint32_t most_entries = 4096;
  Address entry = start + number(start + at.first_entry);
  for (auto left = std::min(number(start + at.entries), most_entries); left != 0; --left) {
    if (memory.text(entry + number(entry + at.name)) == name)
      return entry + number(entry + at.data);
    entry += number(entry + at.entry_length);
  }
  return 0;
}

}  // namespace

Time now() {
  return static_cast<Time>(
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
}

Unloading::Unloading(const Memory& memory, const Layout& layout)
    : counter_(find_counter(PagedMemory(memory), layout, "java.cls.unloadedClasses")) {
  if (is_counted()) count_ = memory.value<std::uint64_t>(counter_);
}

void Unloading::poll(const Memory& memory) {
  polled_at_ = now();
  std::uint64_t count = 0;
  if (is_counted() && memory.read(counter_, {reinterpret_cast<char*>(&count), sizeof(count)}) &&
      std::exchange(count_, count) != count)
    quiet_since_ = now();
}

}  // namespace perfhost::java

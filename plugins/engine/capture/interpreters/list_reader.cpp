#include "engine/capture/interpreters/list_reader.hpp"

#include <memory>
#include <utility>

#include "support/list_walk.h"

namespace perfhost::capture {
namespace {

struct OwnWalk : list_walk {
  explicit OwnWalk(const ListReader& owner) : list_walk{.plan = owner.plan}, reader(owner) {}

  std::string run_while(auto goes_on) {
    std::string all;
    for (;; list_step(this)) {
      all.append(reinterpret_cast<const char*>(entries), 8 * std::exchange(filled, 0));
      if (!goes_on(phase)) return all;
    }
  }

  const ListReader& reader;
};

}  // namespace

std::string ListReader::frames(std::uint64_t thread_pointer) const {
  OwnWalk walk(*this);
  list_begin(&walk, thread_pointer);
  return walk.run_while([](std::uint64_t phase) { return phase != LIST_DONE; });
}

std::string ListReader::code(std::uint64_t address) const {
  OwnWalk walk(*this);
  list_copy_code(&walk, address);
  return walk.run_while([](std::uint64_t phase) { return phase == LIST_AT_TEXT; });
}

}  // namespace perfhost::capture

inline int list_read(list_walk* walk, void* into, __u64 size, __u64 address) {
  const auto& reader = static_cast<perfhost::capture::OwnWalk*>(walk)->reader;
  return reader.read(address, {static_cast<char*>(into), static_cast<std::size_t>(size)}) ? 1 : 0;
}

inline int list_is_new_code(list_walk* walk, __u64 id) {
  return static_cast<perfhost::capture::OwnWalk*>(walk)->reader.is_new_code(id) ? 1 : 0;
}

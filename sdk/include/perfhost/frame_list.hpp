// The C++ side of frame_list.h.
#pragma once

#include <perfhost/frame_list.h>

#include <perfhost/unwinder.hpp>

namespace perfhost {

class ListedStack {
 public:
  // NOLINTNEXTLINE(*-explicit-*): unwinder.hpp makes one without knowing this class.
  ListedStack(const perfhost_listed_stack* stack) : stack_(received(stack)) {}

  std::int32_t pid() const { return stack_.pid; }
  std::uint64_t file_start() const { return stack_.file_start; }
  std::uint64_t first_link() const { return stack_.first_link; }
  bool is_whole() const { return stack_.is_whole != 0; }

  std::span<const perfhost_listed_frame> frames() const {
    return {stack_.frames, stack_.frame_count};
  }

  std::span<const perfhost_native_frame> native_frames() const {
    return {stack_.native_frames, stack_.native_count};
  }

  std::optional<std::uint64_t> word_at(std::uint64_t address) const {
    std::uint64_t word = 0;
    if (stack_.read_word(stack_.self, address, &word) == 0) return std::nullopt;
    return word;
  }

  void add_frame(std::size_t native, std::string_view name, std::string_view path = {},
                 std::uint32_t line = 0) const {
    stack_.add_frame(stack_.self, native, borrow(name), borrow(path), line);
  }

 private:
  perfhost_listed_stack stack_;
};

}  // namespace perfhost

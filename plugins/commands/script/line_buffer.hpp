#pragma once

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <string_view>
#include <vector>

namespace perfhost::script {

// Collects pieces for large writes. A script can run to gigabytes, mostly of
// long names, so those are handed to the kernel from where they are and copied only once.
class LineBuffer {
 public:
  // One that is held grows until it is flushed.
  enum class Flow : bool { free, held };
  explicit LineBuffer(int descriptor = STDOUT_FILENO, Flow flow = Flow::free);

  [[gnu::always_inline]] void add(std::string_view text) {
    commit(std::copy_n(text.data(), text.size(), reserve(text.size())));
  }

  // For text that stays in place until the next flush.
  [[gnu::always_inline]] void add_lasting(std::string_view text) {
    if (text.size() < shortest_piece) return add(text);
    add_piece(text);
  }

  // Room to write up to `size` bytes in place. `commit` takes the end of what was written.
  char* reserve(std::size_t size) {
    if (size > bytes_.size() - used_) [[unlikely]] {
      make_room(size);
    }
    return bytes_.data() + used_;
  }
  void commit(const char* end) { used_ = static_cast<std::size_t>(end - bytes_.data()); }

  // What is too little for a write of its own goes to the buffer of `stdout`.
  void flush();

 private:
  // Below this, a piece of its own costs the kernel more than copying costs us.
  static constexpr std::size_t shortest_piece = 160;

  void make_room(std::size_t size);
  void write_pieces();

  void add_piece(std::string_view text) {
    if (flow_ == Flow::free && pieces_.size() + 3 > IOV_MAX) flush();
    end_copied_piece();
    pieces_.push_back({const_cast<char*>(text.data()), text.size()});
  }

  void end_copied_piece() {
    if (used_ != piece_start_) pieces_.push_back({&bytes_[piece_start_], used_ - piece_start_});
    piece_start_ = used_;
  }

  std::vector<char> bytes_ = std::vector<char>(64 << 10);
  std::size_t used_ = 0;
  std::size_t piece_start_ = 0;
  std::vector<iovec> pieces_;
  std::vector<std::vector<char>> outgrown_;  // Pieces still point into these.
  int descriptor_;
  Flow flow_;
};

}  // namespace perfhost::script

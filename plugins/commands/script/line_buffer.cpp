#include "line_buffer.hpp"

#include <fcntl.h>

#include <perfhost/printer.hpp>
#include <span>
#include <utility>

namespace perfhost::script {

LineBuffer::LineBuffer(int descriptor, Flow flow) : descriptor_(descriptor), flow_(flow) {
  // If the output is a pipe, a larger one spares both ends most of their waiting.
  fcntl(descriptor, F_SETPIPE_SZ, 1 << 20);
}

void LineBuffer::make_room(std::size_t size) {
  if (flow_ == Flow::free) flush();
  if (size <= bytes_.size() - used_) return;
  end_copied_piece();
  outgrown_.push_back(std::exchange(bytes_, std::vector<char>(2 * bytes_.size() + size)));
  used_ = piece_start_ = 0;
}

void LineBuffer::flush() {
  end_copied_piece();
  std::size_t size = 0;
  for (const auto& piece : pieces_) size += piece.iov_len;
  if (descriptor_ == STDOUT_FILENO && size < BUFSIZ / 2) {
    for (const auto& [start, length] : pieces_) write_stdout({static_cast<char*>(start), length});
  } else {
    flush_stdout();
    write_pieces();
  }
  pieces_.clear();
  outgrown_.clear();
  used_ = piece_start_ = 0;
}

void LineBuffer::write_pieces() {
  for (std::span<iovec> rest = pieces_; !rest.empty();) {
    const ssize_t result = writev(descriptor_, rest.data(),
                                  static_cast<int>(std::min<std::size_t>(rest.size(), IOV_MAX)));
    if (result < 0 && errno == EINTR) continue;
    if (result < 0) throw_output_error();
    auto written = static_cast<std::size_t>(result);
    for (; !rest.empty() && written >= rest.front().iov_len; rest = rest.subspan(1)) {
      written -= rest.front().iov_len;
    }
    if (rest.empty()) break;
    rest.front() = {static_cast<char*>(rest.front().iov_base) + written,
                    rest.front().iov_len - written};
  }
}

}  // namespace perfhost::script

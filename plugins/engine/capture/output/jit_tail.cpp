#include "engine/capture/output/jit_tail.hpp"

#include <algorithm>

namespace perfhost::capture {
namespace {

std::string bytes_before(const kernel::FileDescriptor& file, std::uint64_t offset) {
  std::string bytes(std::min<std::uint64_t>(offset, 256), '\0');
  bytes.resize(file.read_at(bytes, offset - bytes.size()));
  return bytes;
}

}  // namespace

void JitTail::move_to(const kernel::FileDescriptor& file, const struct stat& status,
                      std::uint64_t offset) {
  position_ = {status.st_ino, offset, bytes_before(file, offset)};
  modified_ = kernel::date_of(status.st_mtim);
}

void JitTail::skip(const kernel::FileDescriptor& file) {
  const auto status = file.status();
  move_to(file, status, static_cast<std::uint64_t>(status.st_size));
  start_ = position_;
}

void JitTail::rewind() {
  position_ = start_;
  modified_ = 0;
}

bool JitTail::has_read(const struct stat& status) const {
  return status.st_ino == position_.inode && kernel::date_of(status.st_mtim) == modified_ &&
         static_cast<std::uint64_t>(status.st_size) == position_.offset;
}

bool JitTail::is_continued_by(const kernel::FileDescriptor& file, const struct stat& status) const {
  const auto size = static_cast<std::uint64_t>(status.st_size);
  // A later run may write the very same bytes as the one that was skipped.
  const bool is_rewritten = size == position_.offset && size == start_.offset && modified_ != 0 &&
                            kernel::date_of(status.st_mtim) != modified_;
  return status.st_ino == position_.inode && size >= position_.offset && !is_rewritten &&
         bytes_before(file, position_.offset) == position_.bytes_before;
}

JitTail::News JitTail::read(const kernel::FileDescriptor& file, std::size_t most) {
  const auto status = file.status();
  if (!is_continued_by(file, status)) position_ = start_ = {};
  const std::uint64_t offset = position_.offset;
  const std::uint64_t waiting = static_cast<std::uint64_t>(status.st_size) - offset;
  News news{std::string(std::min<std::uint64_t>(waiting, most), '\0'), offset == start_.offset,
            waiting <= most};
  news.bytes.resize(file.read_at(news.bytes, offset));
  move_to(file, status, offset + news.bytes.size());
  return news;
}

}  // namespace perfhost::capture

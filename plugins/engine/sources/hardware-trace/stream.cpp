#include "engine/sources/hardware-trace/stream.hpp"

#include <algorithm>

namespace perfhost::hardware_trace {
namespace {

// Enough work to be worth handing to another thread, and few enough steps to stay in its cache.
constexpr std::size_t shortest_piece = 8 << 10;
constexpr std::size_t longest_piece = 256 << 20;
constexpr std::size_t lookahead = 512;
constexpr std::size_t alignment = 8;  // A recorder pads each buffer to this with zeros.

void drop_front(Buffer& buffer, std::uint64_t count) {
  buffer.size -= count;
  buffer.offset += count;
  buffer.position += count;
}

bool are_contiguous(const std::vector<Buffer>& buffers) {
  return std::ranges::adjacent_find(buffers, [](const Buffer& before, const Buffer& after) {
           return before.offset + before.size - after.offset >= alignment;
         }) == buffers.end();
}

// How many bytes at the end of `earlier` are those at the start of `later`, and how many then
// follow in `earlier` as its padding.
std::pair<std::size_t, std::size_t> find_repeat(std::string_view earlier, std::string_view later) {
  if (later.empty()) return {};
  const auto probe = later.substr(0, 16);
  const std::size_t least = std::max(earlier.find_last_not_of('\0') + 1,
                                     earlier.size() - std::min(earlier.size(), alignment - 1));
  for (auto start = earlier.find(probe); start < least; start = earlier.find(probe, start + 1)) {
    const auto tail = earlier.substr(start);
    const auto same =
        static_cast<std::size_t>(std::ranges::mismatch(tail, later).in1 - tail.begin());
    if (start + same >= least) return {same, tail.size() - same};
  }
  return {};
}

}  // namespace

Buffer Buffer::parse(kernel::Record record, std::uint64_t position, const perfdata::Input& input) {
  auto body = record.body();
  Buffer buffer{body.u64(), body.u64(), body.u64(), body.u32(), body.i32(), body.i32()};
  buffer.position = std::min(position + record.size(), input.size);
  buffer.size = std::min(buffer.size, input.size - buffer.position);
  return buffer;
}

std::string Buffer::read(const perfdata::Input& input) const {
  std::string bytes(size, '\0');
  bytes.resize(input.file.read_at(bytes, position));
  return bytes;
}

Stream::Stream(const Trace& trace, const perfdata::Input& input, std::vector<Buffer> buffers)
    : trace_(trace), input_(input), buffers_(std::move(buffers)), follows_gap_(buffers_.size()) {
  follows_gap_.front() = true;
  // The info record of Arm's SPE does not say whether it has snapshots.
  if (trace.traits().has_snapshots != 0 || buffers_.front().is_in_sample ||
      (trace.decoder().can(PERFHOST_DECODER_OPERATIONS) && !are_contiguous(buffers_))) {
    drop_repeats();
  } else {
    drop_padding();
  }
  if (const std::uint64_t unit = trace.table().record_size) {
    for (auto& buffer : buffers_) buffer.size -= buffer.size % unit;
  }
}

// A packet may go on in the next buffer.
void Stream::drop_padding() {
  for (std::size_t index = 1; index < buffers_.size(); ++index) {
    auto& before = buffers_[index - 1];
    const std::uint64_t padding = before.offset + before.size - buffers_[index].offset;
    if (padding < std::min<std::uint64_t>(alignment, before.size)) before.size -= padding;
  }
}

// A snapshot holds all that the ring did, and so some of the one before, unless that is long gone.
void Stream::drop_repeats() {
  std::string earlier;
  for (std::size_t index = 0; index < buffers_.size(); ++index) {
    auto bytes = buffers_[index].read(input_);
    const std::size_t sync = trace_.find_sync(bytes, 0);
    const auto [repeated, padding] = find_repeat(earlier, std::string_view(bytes).substr(sync));
    follows_gap_[index] = repeated == 0;
    if (repeated != 0) {
      buffers_[index - 1].size -= std::min<std::uint64_t>(padding, buffers_[index - 1].size);
      drop_front(buffers_[index], sync + repeated);
    }
    earlier = std::move(bytes);
  }
}

// False at a gap or the end.
bool Stream::read_more() {
  while (read_ == buffers_[reading_].size) {
    if (reading_ + 1 == buffers_.size() || follows_gap_[reading_ + 1]) return false;
    ++reading_;
    read_ = 0;
  }
  auto part = buffers_[reading_];
  drop_front(part, read_);
  part.size = std::min<std::uint64_t>(part.size, std::max(shortest_piece, window_.size()));
  read_ += part.size;
  const std::size_t end = window_.size() + part.size;
  window_.append(part.read(input_)).resize(end);
  return true;
}

bool Stream::start_after_gap() {
  if (reading_ + 1 == buffers_.size()) return false;
  cutting_ = ++reading_;
  cut_ = read_ = 0;
  return true;
}

std::optional<Piece> Stream::cut() {
  while (window_.empty() && !read_more()) {
    if (!start_after_gap()) return std::nullopt;
  }
  const bool follows_gap = cut_ == 0 && follows_gap_[cutting_];
  while (cut_ >= buffers_[cutting_].size) cut_ -= buffers_[cutting_++].size;
  const auto& buffer = buffers_[cutting_];
  // A piece that ends with its buffer has that buffer's time.
  const std::size_t least = std::min<std::uint64_t>(shortest_piece, buffer.size - cut_);
  std::size_t length = trace_.find_sync(window_, least);
  while (length + lookahead > window_.size() && window_.size() < longest_piece && read_more()) {
    length = trace_.find_sync(window_, least);
  }
  Piece piece{window_.substr(0, length + lookahead), length, buffer.offset + cut_, buffer.reference,
              follows_gap};
  window_.erase(0, length);
  if (window_.empty()) window_.shrink_to_fit();
  cut_ += length;
  return piece;
}

}  // namespace perfhost::hardware_trace

#include "engine/capture/sample/stack_pieces.hpp"

#include <algorithm>
#include <cstring>

namespace perfhost::capture {
namespace {

stack_piece piece_at(const char* bytes) {
  stack_piece piece{};
  std::memcpy(&piece, bytes, sizeof(piece));
  return piece;
}

}  // namespace

void StackPieces::add(const stack_piece& piece, const char* bytes) {
  guess_ = std::max(guess_, piece.guess);
  pieces_.push_back({piece.address, {bytes, piece.length}});
}

bool StackPieces::take_raw(kernel::Record record, std::size_t offset) {
  if (record.size() < offset + sizeof(stack_piece)) return false;
  const auto piece = piece_at(record.data() + offset);
  if (piece.magic != STACK_PIECE_MAGIC ||
      offset + sizeof(piece.raw_size) + piece.raw_size != record.size())
    return false;
  // The sample of any before may have been dropped.
  if (piece.is_first != 0) clear();
  add(piece, record.data() + offset + sizeof(piece));
  raw_size_ += record.size();
  return true;
}

void StackPieces::take(kernel::Record record) {
  const char* body = record.data() + kernel::record_header_size;
  add(piece_at(body), body + sizeof(stack_piece));
}

void StackPieces::append_records(std::string& records) const {
  for (const auto& [start, bytes] : pieces_) {
    const std::size_t padding = (0 - bytes.size()) % 8;
    const struct {
      perf_event_header header;
      stack_piece piece;
    } head{
        {stack_piece_record, 0, static_cast<std::uint16_t>(sizeof(head) + bytes.size() + padding)},
        {.address = start, .length = static_cast<std::uint16_t>(bytes.size()), .guess = guess_}};
    records.append(reinterpret_cast<const char*>(&head), sizeof(head))
        .append(bytes)
        .append(padding, '\0');
  }
}

void StackPieces::clear() {
  pieces_.clear();
  guess_ = 0;
  raw_size_ = 0;
}

}  // namespace perfhost::capture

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

void append_piece(stack_piece piece, std::string_view bytes, std::string& records) {
  const std::size_t padding = (0 - bytes.size()) % 8;
  piece.length = static_cast<std::uint16_t>(bytes.size());
  const struct {
    perf_event_header header;
    stack_piece piece;
  } head{{stack_piece_record, 0, static_cast<std::uint16_t>(sizeof(head) + bytes.size() + padding)},
         piece};
  records.append(reinterpret_cast<const char*>(&head), sizeof(head))
      .append(bytes)
      .append(padding, '\0');
}

}  // namespace

void StackPieces::add(const stack_piece& piece, const char* bytes) {
  guess_ = std::max(guess_, piece.guess);
  if (piece.is_list != 0) {
    list_.emplace_back(bytes, piece.length);
  } else {
    pieces_.push_back({piece.address, {bytes, piece.length}});
  }
}

std::optional<stack_piece> StackPieces::head_of(kernel::Record record, std::size_t offset) {
  if (record.size() < offset + sizeof(stack_piece)) return std::nullopt;
  const auto piece = piece_at(record.data() + offset);
  const bool is_piece = piece.magic == STACK_PIECE_MAGIC &&
                        offset + sizeof(piece.raw_size) + piece.raw_size == record.size();
  return is_piece ? std::optional(piece) : std::nullopt;
}

void StackPieces::take_raw(kernel::Record record, std::size_t offset) {
  add(piece_at(record.data() + offset), record.data() + offset + sizeof(stack_piece));
  raw_size_ += record.size();
}

void StackPieces::take(kernel::Record record) {
  const char* body = record.data() + kernel::record_header_size;
  add(piece_at(body), body + sizeof(stack_piece));
}

void StackPieces::append_records(std::string& records) const {
  for (const auto& [start, bytes] : pieces_)
    append_piece({.address = start, .guess = guess_}, bytes, records);
  for (const auto bytes : list_) append_piece({.is_list = 1}, bytes, records);
}

void StackPieces::clear() {
  pieces_.clear();
  list_.clear();
  guess_ = 0;
  raw_size_ = 0;
}

}  // namespace perfhost::capture

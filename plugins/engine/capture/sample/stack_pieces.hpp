#pragma once

#include <string>
#include <vector>

#include "abi/records.hpp"
#include "engine/unwind/frame_state.hpp"
#include "support/stack_copier.h"

namespace perfhost::capture {

// Once out of its buffer, a piece has this type of record, and its sample follows at once. No
// recording holds one.
constexpr std::uint32_t stack_piece_record = 0x7000'0001;

// What the BPF program has copied for one sample. It points into the records.
class StackPieces {
 public:
  // The head of a record that the program wrote, whose raw data is at that offset. Nothing for any
  // other.
  static std::optional<stack_piece> head_of(kernel::Record record, std::size_t offset);
  void take_raw(kernel::Record record, std::size_t offset);
  void take(kernel::Record record);  // Of the type above.
  void append_records(std::string& records) const;
  void clear();

  std::span<const unwind::Piece> all() const { return pieces_; }
  std::span<const std::string_view> list() const { return list_; }  // An interpreter's entries.
  std::size_t raw_size() const { return raw_size_; }  // Of the records that they came in.
  // Copying such a sample out of its buffer takes longer than the next takes to come.
  bool are_huge() const { return raw_size_ > 256 << 10; }
  std::uint32_t guess() const {
    return guess_;
  }  // How much was copied of a stack with no known end.

 private:
  void add(const stack_piece& piece, const char* bytes);

  std::vector<unwind::Piece> pieces_;
  std::vector<std::string_view> list_;
  std::uint32_t guess_ = 0;
  std::size_t raw_size_ = 0;
};

}  // namespace perfhost::capture

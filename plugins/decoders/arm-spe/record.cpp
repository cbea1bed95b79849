#include "record.hpp"

#include <array>

namespace perfhost::spe {
namespace {

constexpr std::uint8_t instruction_header = 0xb0;

// Instructions are aligned, their addresses have at most 52 bits, and the next four are reserved.
bool is_possible_instruction(const Packet& packet) {
  const std::uint64_t above = packet.payload >> 52 & 0xff;
  return packet.payload % 4 == 0 && (above == 0 || above == 0xf);
}

void take_address(const Packet& packet, Record& record) {
  if (packet.index == instruction_address) record.ip = packet.virtual_address();
  if (packet.index == branch_target) record.target = packet.virtual_address();
  if (packet.index == data_address) record.address = packet.virtual_address();
  if (packet.index == physical_address) record.physical_address = packet.low_bytes();
}

void take_packet(const Packet& packet, Record& record) {
  switch (packet.kind) {
    case Packet::address:
      return take_address(packet, record);
    case Packet::counter:
      if (packet.index == total_latency) record.latency = packet.payload;
      return;
    case Packet::operation:
      if (packet.index != load_or_store) return;
      record.access = (packet.payload & 1) != 0 ? Record::Access::store : Record::Access::load;
      return;
    case Packet::events:
      record.events = packet.payload;
      return;
    case Packet::data_source:
      record.source = packet.payload;
      return;
    case Packet::context:
      record.context = packet.payload;
      return;
    case Packet::timestamp:
      record.ticks = packet.payload;
      return;
    default:
      return;
  }
}

}  // namespace

// The packets have no checksum. A record is taken for whole if it has an instruction, and no packet
// twice, which is what a record that was cut short and the one after it would look like.
RecordReader::Outcome RecordReader::read(std::size_t& offset, Record& record) const {
  record = {};
  std::array<std::uint32_t, Packet::damaged> seen{};  // For each kind, a bit for each index.
  while (offset < bytes_.size()) {
    const auto packet = Packet::read(bytes_.subspan(offset));
    if (packet.kind == Packet::cut_short) break;
    offset += packet.size;
    if (packet.kind == Packet::padding) continue;
    const std::uint32_t bit = 1U << packet.index;
    if (packet.kind == Packet::damaged || (seen[packet.kind] & bit) != 0) return Outcome::damage;
    seen[packet.kind] |= bit;
    if (packet.kind == Packet::address && packet.index == instruction_address &&
        !is_possible_instruction(packet))
      return Outcome::damage;
    take_packet(packet, record);
    if (packet.kind == Packet::end || packet.kind == Packet::timestamp)
      return (seen[Packet::address] & 1) != 0 ? Outcome::record : Outcome::damage;
  }
  offset = bytes_.size();
  return Outcome::end;
}

RecordReader::Outcome RecordReader::next(Record& record) {
  while (offset_ < bytes_.size() && bytes_[offset_] == 0) ++offset_;
  const std::size_t start = offset_;
  const auto outcome = read(offset_, record);
  if (outcome != Outcome::damage) return outcome;
  offset_ = start + 1;
  seek();
  return outcome;
}

// CPUs start each record with the address of its instruction.
void RecordReader::seek() {
  for (Record record; offset_ < bytes_.size(); ++offset_) {
    std::size_t end = offset_;
    if (bytes_[offset_] == instruction_header && read(end, record) == Outcome::record) return;
  }
}

std::size_t find_record(TraceBytes bytes, std::size_t from) {
  RecordReader reader(bytes);
  for (Record record; reader.offset() < std::min(from, bytes.size());) reader.next(record);
  return reader.offset();
}

}  // namespace perfhost::spe

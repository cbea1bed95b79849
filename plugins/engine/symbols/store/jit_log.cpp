#include "engine/symbols/store/jit_log.hpp"

#include <protozero/pbf_builder.hpp>
#include <protozero/pbf_message.hpp>

#include "engine/symbols/store/embedded_format.hpp"
#include "engine/symbols/store/zstd_frames.hpp"

namespace perfhost::embedded {
namespace {

enum class LogField : std::uint32_t { entry = 1 };
enum class EntryField : std::uint32_t {
  pid = 1,
  program_start = 2,
  dump_path = 3,
  bytes = 4,
  earliest = 5,
  latest = 6,
  clock_offset = 7,
  problem = 8,
  has_ended = 9,
  torn_after = 10
};

}  // namespace

void JitLogWriter::add(const JitLogKey& key, const JitLogEntry& entry) {
  protozero::pbf_builder<LogField> log(message_);
  protozero::pbf_builder<EntryField> fields(log, LogField::entry);
  const auto add_text = [&](EntryField field, std::string_view text) {
    if (!text.empty()) fields.add_bytes(field, text.data(), text.size());
  };
  fields.add_int32(EntryField::pid, key.pid);
  fields.add_uint64(EntryField::program_start, key.program_start);
  add_text(EntryField::dump_path, key.dump_path);
  add_text(EntryField::bytes, entry.bytes);
  fields.add_uint64(EntryField::earliest, entry.earliest);
  fields.add_uint64(EntryField::latest, entry.latest);
  fields.add_sint64(EntryField::clock_offset, entry.clock_offset);
  add_text(EntryField::problem, entry.problem);
  fields.add_bool(EntryField::has_ended, entry.has_ended);
  if (entry.torn_after != 0) fields.add_uint64(EntryField::torn_after, entry.torn_after);
}

std::string JitLogWriter::take() {
  if (message_.empty()) return {};
  auto frame = deflate_frame(message_, 1);
  inflated_ += message_.size();
  stored_ += frame.size();
  message_.clear();
  return frame;
}

// Half of what a reader takes, which leaves room for the last entries and for an earlier recording.
bool JitLogWriter::is_full() const {
  return 2 * (inflated_ + message_.size()) > largest_jit_log || 2 * stored_ > largest_message;
}

void JitLog::read(std::string_view section) {
  if (position_ == 0 && !section.empty()) {
    if (!section.starts_with(jit_log_start))
      throw std::runtime_error("they are damaged, or need a newer perfhost");
    position_ = jit_log_start.size();
  }
  while (position_ < section.size()) {
    auto rest = section.substr(position_);
    const auto& message = messages_.emplace_back(inflate_frame(rest, largest_jit_log - inflated_));
    inflated_ += message.size();
    position_ = section.size() - rest.size();
    try {
      for (protozero::pbf_message<LogField> log(message);
           log.next(LogField::entry, protozero::pbf_wire_type::length_delimited);) {
        read_entry(view_of(log.get_view()));
      }
    } catch (const protozero::exception&) {
      throw std::runtime_error("they are damaged");
    }
  }
}

void JitLog::read_entry(std::string_view message) {
  using protozero::tag_and_type;
  constexpr auto varint = protozero::pbf_wire_type::varint;
  constexpr auto text = protozero::pbf_wire_type::length_delimited;
  JitLogKey key;
  JitLogEntry entry;
  for (protozero::pbf_message<EntryField> fields(message.data(), message.size()); fields.next();) {
    switch (fields.tag_and_type()) {
      case tag_and_type(EntryField::pid, varint):
        key.pid = fields.get_int32();
        break;
      case tag_and_type(EntryField::program_start, varint):
        key.program_start = fields.get_uint64();
        break;
      case tag_and_type(EntryField::dump_path, text):
        key.dump_path = fields.get_string();
        break;
      case tag_and_type(EntryField::bytes, text):
        entry.bytes = view_of(fields.get_view());
        break;
      case tag_and_type(EntryField::earliest, varint):
        entry.earliest = fields.get_uint64();
        break;
      case tag_and_type(EntryField::latest, varint):
        entry.latest = fields.get_uint64();
        break;
      case tag_and_type(EntryField::clock_offset, varint):
        entry.clock_offset = fields.get_sint64();
        break;
      case tag_and_type(EntryField::problem, text):
        entry.problem = view_of(fields.get_view());
        break;
      case tag_and_type(EntryField::has_ended, varint):
        entry.has_ended = fields.get_uint64() != 0;
        break;
      case tag_and_type(EntryField::torn_after, varint):
        entry.torn_after = fields.get_uint64();
        break;
      default:
        fields.skip();
    }
  }
  entries_[key].push_back(entry);
}

std::span<const JitLogEntry> JitLog::entries_of(const JitLogKey& key) const {
  const auto found = entries_.find(key);
  return found != entries_.end() ? std::span(found->second) : std::span<const JitLogEntry>();
}

}  // namespace perfhost::embedded

// Steps through a JIT's code by the unwinding tables in its jitdump file.
#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <perfhost/unwinder.hpp>
#include <utility>
#include <vector>

namespace perfhost {
namespace {

constexpr std::uint32_t jitdump_magic = 0x4a695444;
constexpr std::uint32_t largest_table = 1 << 20;
enum RecordKind : std::uint8_t { code_load = 0, code_move = 1, unwinding_info = 4 };

struct FileHeader {
  std::uint32_t magic, version, size, machine, padding, pid;
  std::uint64_t time, flags;
};

// The start of any record. The words depend on its kind.
struct RecordStart {
  std::uint32_t kind, size;
  std::uint64_t time;
  std::array<std::uint64_t, 6> words;
};

class JitDump {
 public:
  explicit JitDump(const CodeFile& file) : file_(file) {}

  bool knows_file() const {
    const auto name = file_.path().substr(file_.path().rfind('/') + 1);
    return name.starts_with("jit-") && name.ends_with(".dump");
  }

  // A JIT uses addresses again, so no answer holds for good.
  static UnwindRule find_rule(const CodePlace& place) { return {.steps = !place.is_in_file}; }

  Step step(const UnwindFrame& frame) {
    const std::uint64_t address = frame.place().offset;
    if (frame.time() == 0 || frame.time() > read_until_) read_news(frame.time());
    const auto* code = find(address, has_monotonic_times_ ? frame.time() : 0);
    if (code == nullptr || code->table.empty()) return Step::as_usual;
    // The table is taken to follow the code.
    return frame.step_by_table(code->table, code->start + (code->size + 7) / 8 * 8);
  }

 private:
  struct Code {
    std::uint64_t time;
    std::uint64_t start;
    std::uint64_t size;
    std::string_view table;
  };

  static constexpr int bucket_bits = 12;

  // Without a time, only an address that was used once has an answer.
  const Code* find(std::uint64_t address, std::uint64_t time) const {
    const auto bucket = buckets_.find(address >> bucket_bits);
    if (bucket == buckets_.end()) return nullptr;
    const Code* found = nullptr;
    for (const auto& code : bucket->second) {
      if (address - code.start >= code.size || (time != 0 && code.time > time)) continue;
      if (time == 0 && found != nullptr) return nullptr;
      found = &code;
    }
    return found;
  }

  template <typename Struct>
  std::size_t read(std::uint64_t offset, Struct& into) const {
    return file_.read(offset, {reinterpret_cast<char*>(&into), sizeof(into)});
  }

  void read_news(std::uint64_t time) {
    read_until_ = time;
    if (FileHeader header{}; position_ == 0) {
      if (read(0, header) != sizeof(header) || header.magic != jitdump_magic) return;
      position_ = header.size;
      has_monotonic_times_ = header.flags == 0;
    }
    for (RecordStart record{}; read(position_, record) >= 16 && record.size >= 16; record = {}) {
      if (char last = 0; read(position_ + record.size - 1, last) == 0) break;
      take(record);
      position_ += record.size;
      if (has_monotonic_times_) read_until_ = std::max(read_until_, record.time);
    }
  }

  void take(const RecordStart& record) {
    const auto& words = record.words;
    if (record.kind == unwinding_info) {
      // The size of both sections and that of the index come first, and the index last.
      const std::uint64_t size = words[0] - words[1];
      next_table_ = {};
      if (size == 0 || size > std::min(largest_table, record.size)) return;
      auto& table = tables_.emplace_back(size, '\0');
      file_.read(position_ + 40, table);
      next_table_ = table;
    } else if (record.kind == code_load) {
      place(
          {record.time, words[2], words[3], by_index_[words[4]] = std::exchange(next_table_, {})});
    } else if (record.kind == code_move) {
      place({record.time, words[3], words[4], by_index_[words[5]]});
    }
  }

  void place(const Code& code) {
    constexpr std::uint64_t largest_code = 64 << 20;
    if (code.size == 0 || code.size > largest_code) return;
    for (std::uint64_t bucket = code.start >> bucket_bits;
         bucket <= (code.start + code.size - 1) >> bucket_bits; ++bucket) {
      // Code without a table matters only where it replaces some with one.
      if (!code.table.empty() || buckets_.contains(bucket)) buckets_[bucket].push_back(code);
    }
  }

  CodeFile file_;
  std::uint64_t position_ = 0;
  std::uint64_t read_until_ = 0;
  bool has_monotonic_times_ = false;
  std::deque<std::string> tables_;
  std::string_view next_table_;  // It comes before its code.
  std::map<std::uint64_t, std::string_view> by_index_;
  std::map<std::uint64_t, std::vector<Code>> buckets_;  // In the order of the file.
};

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::unwinder<perfhost::JitDump>(
    "jitdump", "The unwinding tables that a JIT writes to its jitdump file"))

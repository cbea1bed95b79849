#include "engine/rewrite/jit.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <set>

#include "engine/perfdata/encoder.hpp"
#include "engine/rewrite/jit_clock.hpp"
#include "engine/rewrite/jit_image.hpp"
#include "engine/sources/records/wall_clock.hpp"
#include "engine/symbols/jit/jit_records.hpp"
#include "support/printable.hpp"
#include "system/sysfs.hpp"

namespace perfhost::rewrite {
namespace {

struct ImageMapping {
  std::int32_t pid;
  std::uint64_t start;
  std::uint64_t length;
  std::string path;
};

std::string encode_mapping(const ImageMapping& mapping, std::uint64_t time,
                           const perfdata::Metadata& metadata) {
  perfdata::Encoder body(metadata.order);
  body.i32(mapping.pid).i32(mapping.pid);
  body.u64(mapping.start).u64(mapping.length).u64(image_code_offset);
  body.u64(0).u64(0).u64(0);  // No device or inode: the build id tells the file.
  body.u32(PROT_READ | PROT_EXEC).u32(MAP_PRIVATE).text(mapping.path);
  // The trailer, in which id 0 stands for the first event.
  const std::uint64_t fields = metadata.events.front().attributes.sample_type;
  if ((fields & PERF_SAMPLE_TID) != 0) body.i32(mapping.pid).i32(mapping.pid);
  body.u64(time);
  for (const std::uint64_t field :
       {PERF_SAMPLE_ID, PERF_SAMPLE_STREAM_ID, PERF_SAMPLE_CPU, PERF_SAMPLE_IDENTIFIER}) {
    if ((fields & field) != 0) body.u64(0);
  }
  return body.record(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER);
}

// Memory that a JIT may write its code to.
bool is_fileless(std::string_view path) {
  return path == "//anon" || path.starts_with('[') || path.starts_with("/memfd:") ||
         path.starts_with("/dev/zero") || path.starts_with("/anon_hugepage");
}

class JitMapper final : public Stage {
 public:
  explicit JitMapper(const Context& context)
      : context_(context), clock_(context.metadata()), dates_(context.metadata(), context.origin) {}

  bool needs_time_order() const override { return true; }

  void take(const Item& item) override {
    const auto& record = item.record;
    if (record.type() == perfdata::time_conversion_record) clock_.learn(record);
    now_ = std::max(now_, item.time);
    if (record.type() < perfdata::first_tool_record) map_due_images();
    if (record.type() != PERF_RECORD_MMAP && record.type() != PERF_RECORD_MMAP2) return pass(item);
    const auto mapping = kernel::MappingRecord::parse(record);
    const bool is_replaced =
        symbols::is_jit_dump(mapping.path) ? read_dump(mapping) : hides_images(mapping);
    if (!is_replaced) pass(item);
  }

  void finish() override {
    if (dumps_.empty()) {
      // Tools pass --jit for every recording, and take any message for a failure.
      if (context_.is_attended) {
        context_.host.warn("no process of the recording mapped a jit-PID.dump file");
      }
    } else if (code_starts_.empty() && !waiting_.empty()) {
      context_.host.warn(
          "all JIT code is dated after the recording: the dump has another clock, or is of a later "
          "run");
    }
    while (!waiting_.empty()) {
      now_ = std::max(now_, waiting_.begin()->first);
      map_due_images();
    }
  }

 private:
  void map_due_images() {
    while (!waiting_.empty() && waiting_.begin()->first <= now_) {
      const auto due = waiting_.extract(waiting_.begin());
      // One from before its dump was mapped cannot go back to its own time.
      const std::uint64_t time = std::max(due.key(), last_dump_time_);
      const auto bytes = encode_mapping(due.mapped(), time, context_.metadata());
      code_starts_.emplace(due.mapped().pid, due.mapped().start);
      pass({{bytes.data(), context_.metadata().order}, time});
    }
  }

  // The kernel reports the whole of an area again whenever it grows or its rights change.
  bool hides_images(const kernel::MappingRecord& mapping) const {
    const auto code = code_starts_.lower_bound({mapping.pid, mapping.start});
    return code != code_starts_.end() && code->first == mapping.pid &&
           code->second - mapping.start < mapping.length && is_fileless(mapping.path);
  }

  // Returns whether its images stand for it.
  bool read_dump(const kernel::MappingRecord& mapping) {
    const auto [dump, is_new] = dumps_.try_emplace(std::string(mapping.path), false);
    if (!is_new) return dump->second;
    const auto path = context_.origin.paths.root + dump->first;
    // The process was running by now, and may have outlived the recording.
    const symbols::Lifetime lifetime{dates_.earliest(now_) - kernel::second,
                                     dates_.lifetime(0).end_of_recording};
    const auto file = symbols::JitFile::locate({dump->first, {}, mapping.inode, mapping.pid},
                                               lifetime, context_.origin);
    if (!file.refusal.empty()) throw Error(fmt::format("cannot merge {}: {}", path, file.refusal));
    const auto bytes = file.read();
    const auto records = symbols::read_jit_records(bytes, path);
    if (!records) {
      context_.host.warn(path + " is missing, or is no jitdump file: its code gets no names");
      return false;
    }
    if (const auto mismatch = clock_.mismatch(records->times_are_cycles); !mismatch.empty()) {
      throw Error(fmt::format("cannot merge {}: {}", path, mismatch));
    }
    const auto images = write_images(*records, mapping.path.substr(0, mapping.path.rfind('/') + 1));
    std::map<std::uint64_t, std::size_t> codes;  // By the JIT's index.
    for (const auto& [time, start, index, loaded] : records->placements) {
      if (loaded) codes[index] = *loaded;
      if (!codes.contains(index)) continue;
      const std::size_t code = codes[index];
      const std::uint64_t length = mapped_size_of(records->codes[code]);
      if (length == 0) continue;
      waiting_.emplace(records->times_are_cycles ? clock_.time_of_cycles(time) : time,
                       ImageMapping{mapping.pid, start, length, images[code]});
    }
    last_dump_time_ = now_;
    if (context_.is_verbose) fmt::print(stderr, "{}: {} images\n", printable(path), images.size());
    return dump->second = true;
  }

  std::vector<std::string> write_images(const symbols::JitRecords& records,
                                        std::string_view folder) const {
    const auto& origin = context_.origin;
    const auto target =
        ElfTarget::of(origin.architecture, records.machine, context_.metadata().order);
    std::vector<std::string> paths;
    std::set<std::uint64_t> indexes;
    for (const auto& code : records.codes) {
      // Some JITs give every function the same index.
      const auto repeat = indexes.insert(code.index).second ? "" : fmt::format("-{}", paths.size());
      const auto& path = paths.emplace_back(
          fmt::format("{}jitted-{}-{}{}.so", folder, records.pid, code.index, repeat));
      context_.output.add_build_id({path, write_jit_image(origin.paths.root + path, code, target)});
    }
    return paths;
  }

  const Context& context_;
  JitClock clock_;
  sources::WallClock dates_;
  std::map<std::string, bool> dumps_;                             // Whether each could be read.
  std::multimap<std::uint64_t, ImageMapping> waiting_;            // By time.
  std::set<std::pair<std::int32_t, std::uint64_t>> code_starts_;  // Of the mapped ones, by process.
  std::uint64_t now_ = 0;
  std::uint64_t last_dump_time_ = 0;
};

}  // namespace

std::unique_ptr<Stage> make_jit_mapper(const Context& context) {
  return std::make_unique<JitMapper>(context);
}

}  // namespace perfhost::rewrite

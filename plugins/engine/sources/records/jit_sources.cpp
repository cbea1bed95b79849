#include "engine/sources/records/jit_sources.hpp"

#include <algorithm>
#include <utility>

#include "engine/sources/records/mapped_files.hpp"
#include "engine/sources/records/stored_names.hpp"
#include "engine/sources/records/wall_clock.hpp"
#include "engine/symbols/jit/perf_map.hpp"
#include "engine/symbols/store/embedded_symbols.hpp"
#include "engine/unwind/walk.hpp"

namespace perfhost::sources {
namespace {

using symbols::JitTable;

// A dump, which has times and lines, comes before a perf map, and a process's own before both of
// its parent's.
void attach(model::Process& process, const model::Process::Jit& jit, bool is_dump) {
  auto& jits = process.jits;
  if (std::ranges::count(jits, jit.table, &model::Process::Jit::table) != 0) return;
  jits.insert(
      is_dump ? jits.begin() : std::ranges::find(jits, true, &model::Process::Jit::is_inherited),
      jit);
}

// Without a clock in common, the two meet at one moment: a JIT maps its dump as it starts it.
JitTable::Clock guess_clock(const symbols::JitRecords& records, std::uint64_t mapped,
                            JitTable& table) {
  if (mapped == 0 || records.times_are_cycles) {
    table.set_doubt({.error = UINT64_MAX});
    return {};
  }
  const std::uint64_t first = records.placements.front().time;
  // Some put the date in the header, and those log their built-in code at once.
  const bool has_header_time = records.time != 0 && first - records.time < 3600 * kernel::second;
  table.set_doubt(
      {static_cast<std::uint64_t>((has_header_time ? 20 : 50) * kernel::millisecond), mapped});
  return {static_cast<std::int64_t>(mapped - (has_header_time ? records.time : first))};
}

}  // namespace

JitSources::Source JitSources::make_source(model::File file, const std::string& identity) {
  auto table = std::make_unique<JitTable>();
  Source source{.jit = {table.get()}, .table = table.get()};
  file.binary = std::move(table);
  file.kind = PERFHOST_FILE_JIT;
  source.jit.file = files_.add(std::move(file), identity);
  return source;
}

void JitSources::read_log(const embedded::JitLogKey& key, Source& source) {
  const auto entries = stored_.jit_log(key);
  for (const auto& entry : entries.subspan(std::exchange(source.entries_read, entries.size()))) {
    const JitTable::Period written{entry.earliest, entry.latest};
    if (key.dump_path.empty()) {
      source.table->add_perf_map(entry.bytes, written);
    } else if (const auto records = symbols::read_jit_records(entry.bytes, key.dump_path)) {
      source.table->add(*records, records->times_are_cycles ? JitTable::Clock{.period = written}
                                                            : JitTable::Clock{entry.clock_offset});
    }
    if (entry.torn_after != 0) source.table->tear(entry.torn_after);
  }
}

void JitSources::read_dump_file(const kernel::MappingRecord& record, std::uint64_t time,
                                const model::Process& process, Source& source) {
  const std::string path(record.path);
  auto& table = *source.table;
  const auto log = stored_.jit_log({record.pid, process.life.program_start, path});
  if (!log.empty() && (log.back().has_ended || !stored_.is_whole())) return;
  auto lifetime = files_.wall_clock().lifetime(process.life.start);
  // A recorder that was killed did not see the process end.
  lifetime.may_outlive_recording |=
      !log.empty() || (!metadata_.is_pipe_format && metadata_.data.size == 0);
  const auto file =
      symbols::JitFile::locate({path, {}, record.inode, record.pid}, lifetime, origin_);
  const auto* stored = catalog_.files[source.jit.file].embedded;
  const auto bytes =
      stored != nullptr && !stored->jit_dump.empty() ? std::string(stored->jit_dump) : file.read();
  auto records = symbols::read_jit_records(bytes, path);
  if (!records || records->placements.size() <= table.size()) {
    if (table.size() == 0)
      table.refusal = file.refusal.empty() ? "it is missing, or is no jitdump file" : file.refusal;
    return;
  }
  const bool is_monotonic = !records->times_are_cycles &&
                            std::ranges::all_of(metadata_.events, [](const events::Event& event) {
                              return unwind::has_monotonic_time(event.attributes);
                            });
  const std::uint64_t last_sample = files_.wall_clock().last_sample_time();
  if (is_monotonic && last_sample != 0 && records->placements.front().time > last_sample) return;
  // The process went on after the recording, and has since written what it had held back.
  const auto logged =
      std::ranges::find_if(log, [](const auto& entry) { return !entry.bytes.empty(); });
  constexpr std::size_t header_size = 40;
  if (logged != log.end() && !bytes.starts_with(logged->bytes.substr(0, header_size))) return;
  auto& placements = records->placements;
  placements.erase(placements.begin(),
                   placements.begin() + static_cast<std::ptrdiff_t>(table.size()));
  table.add(*records,
            is_monotonic ? JitTable::Clock()
            : log.empty() || records->times_are_cycles
                ? guess_clock(*records, time, table)
                : JitTable::Clock{(logged != log.end() ? *logged : log.back()).clock_offset});
  table.path = file.refusal.empty() ? file.path : "";
}

void JitSources::attach_dump(const kernel::MappingRecord& record, std::uint64_t time,
                             model::Process& process) {
  const std::string path(record.path);
  const auto [entry, is_new] = sources_.try_emplace({record.pid, process.life.program_start, path});
  auto& [key, source] = *entry;
  if (is_new) {
    source = make_source({path, base_name(path)}, identity_of(path, "jitdump", record.inode));
    source.table->read_dump = [recorded = symbols::RecordedFile{path, {}, record.inode, record.pid},
                               &origin = origin_] {
      // Its date does not matter here, since each function is checked against the recording.
      const auto file = symbols::JitFile::locate(recorded, {}, origin);
      if (!file.refusal.empty()) throw symbols::MissingCode(file.refusal);
      return file.read();
    };
    read_log(key, source);
    read_dump_file(record, time, process, source);
  }
  attach(process, source.jit, true);
}

void JitSources::attach_perf_map(std::int32_t pid, model::Process& process) {
  const embedded::JitLogKey key{pid, process.life.program_start};
  auto entry = sources_.find(key);
  if (entry == sources_.end()) {
    if (stored_.jit_log(key).empty()) return;
    entry = sources_.emplace(key, make_source({perf_map_path(pid), name_of_jit(pid)}, "")).first;
    read_log(key, entry->second);
  }
  attach(process, entry->second.jit, false);
}

void JitSources::inherit(std::int32_t pid, std::uint64_t time, model::Process& process) {
  constexpr std::size_t most_tables = 8;
  if (process.jits.empty()) return;
  process.jits.resize(std::min(process.jits.size(), most_tables));
  for (auto& jit : process.jits) {
    if (!std::exchange(jit.is_inherited, true)) jit.epoch = jit.table->epoch_at(time);
  }
  attach_perf_map(pid, process);
}

void JitSources::refresh() {
  if (!stored_.refresh()) return;
  for (auto& [key, source] : sources_) read_log(key, source);
}

}  // namespace perfhost::sources

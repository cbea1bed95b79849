#pragma once

#include "engine/model/process_history.hpp"
#include "engine/sources/records/file_table.hpp"
#include "engine/symbols/store/jit_log.hpp"

namespace perfhost::sources {

// Gives a process the tables of what its JIT named: from the recording's own log, or else from a
// jitdump file.
class JitSources {
 public:
  JitSources(model::Catalog& catalog, FileTable& files, StoredNames& stored,
             const perfdata::Metadata& metadata, const symbols::Origin& origin)
      : catalog_(catalog), files_(files), stored_(stored), metadata_(metadata), origin_(origin) {}

  // A JIT maps its dump for no other reason than to have the recording name it.
  void attach_dump(const kernel::MappingRecord& record, std::uint64_t time,
                   model::Process& process);
  void attach_perf_map(std::int32_t pid, model::Process& process);
  // For the copy of its parent's space that a new process starts with.
  void inherit(std::int32_t pid, std::uint64_t time, model::Process& process);

  // Call this between batches: a pipe may have brought more names.
  void refresh();
  void read_logs() {
    for (auto& [key, source] : sources_) read_log(key, source);
  }

 private:
  struct Source {
    model::Process::Jit jit;
    symbols::JitTable* table = nullptr;
    std::size_t entries_read = 0;
  };

  Source make_source(model::File file, const std::string& identity);
  void read_log(const embedded::JitLogKey& key, Source& source);
  void read_dump_file(const kernel::MappingRecord& record, std::uint64_t time,
                      const model::Process& process, Source& source);

  model::Catalog& catalog_;
  FileTable& files_;
  StoredNames& stored_;
  const perfdata::Metadata& metadata_;
  const symbols::Origin& origin_;
  std::map<embedded::JitLogKey, Source> sources_;
};

}  // namespace perfhost::sources

#pragma once

#include "engine/symbols/store/jit_log.hpp"
#include "engine/sources/records/file_table.hpp"

namespace perfhost::profile {

// Gives a process the tables of what its JIT named: from the recording's own log, or else from a
// jitdump file.
class JitSources {
 public:
  JitSources(Catalog& catalog, FileTable& files, KeptNames& kept,
             const perfdata::Metadata& metadata, const symbols::Origin& origin)
      : catalog_(catalog), files_(files), kept_(kept), metadata_(metadata), origin_(origin) {}

  // A JIT maps its dump for no other reason than to have the recording name it.
  void attach_dump(const kernel::MappingRecord& record, std::uint64_t time, AddressSpace& space);
  void attach_perf_map(std::int32_t pid, AddressSpace& space);
  // For the copy of its parent's space that a new process starts with.
  void inherit(std::int32_t pid, std::uint64_t time, AddressSpace& space);

  // Call this between batches: a pipe may have brought more names.
  void refresh();

 private:
  struct Source {
    AddressSpace::Jit jit;
    symbols::JitTable* table = nullptr;
    std::size_t entries_read = 0;
  };

  Source make_source(File file, const std::string& identity);
  void read_log(const embedded::JitLogKey& key, Source& source);
  void read_dump_file(const kernel::MappingRecord& record, std::uint64_t time,
                      const AddressSpace& space, Source& source);

  Catalog& catalog_;
  FileTable& files_;
  KeptNames& kept_;
  const perfdata::Metadata& metadata_;
  const symbols::Origin& origin_;
  std::map<embedded::JitLogKey, Source> sources_;
};

}  // namespace perfhost::profile

#pragma once

#include <map>
#include <tuple>

#include "abi/records.hpp"
#include "engine/model/address_space.hpp"
#include "engine/model/catalog.hpp"
#include "engine/model/process_history.hpp"
#include "engine/perfdata/metadata.hpp"
#include "engine/symbols/origin.hpp"

namespace perfhost::symbols {
class BpfPrograms;
class KernelBinary;
}  // namespace perfhost::symbols

namespace perfhost::sources {

class StoredNames;
class WallClock;

// Tells a file from a recording's others, at any later reading too.
std::string identity_of(std::string_view path, std::string_view build_id, kernel::Inode inode);

// Says which file a mapping record is about, and how its addresses become locations.
class FileTable {
 public:
  FileTable(model::Catalog& catalog, const perfdata::Metadata& metadata,
            const symbols::Origin& origin, StoredNames* kept = nullptr);

  const WallClock& wall_clock() const { return *wall_clock_; }
  FileId add(model::File file, std::string identity, std::int32_t pid = 0);

  // A time of 0 is before the recording. Without one, a file may have been mapped as late as its
  // end.
  model::Mapping user_mapping(const kernel::MappingRecord& record,
                              std::optional<std::uint64_t> time = {},
                              const model::Process::Life& life = {});
  model::Mapping kernel_mapping(const kernel::MappingRecord& record);
  model::Mapping module_mapping(const kernel::MappingRecord& record);
  model::Mapping generated_mapping(const kernel::KernelSymbolRecord& record);

 private:
  struct Known {
    FileId id;
    kernel::Inode inode;
  };

  FileId intern(const std::string& path, std::string_view build_id, kernel::Inode inode,
                auto make_file, std::int32_t pid = 0);
  void add_fallback(model::File& file, std::int32_t pid) const;
  model::Mapping anonymous_mapping(const kernel::MappingRecord& record,
                                   const model::Process::Life& life);
  std::unique_ptr<symbols::Binary> make_jit_symbols(std::int32_t pid,
                                                    const model::Process::Life& life) const;
  embedded::File* find_embedded(const std::string& identity) const;
  bool has_perf_map(std::int32_t pid) const;
  std::string build_id_of(const kernel::MappingRecord& record) const;
  std::uint64_t image_offset_of(const kernel::MappingRecord& record);

  model::Catalog& catalog_;
  const perfdata::Metadata& metadata_;
  const symbols::Origin& origin_;
  StoredNames* stored_;
  std::shared_ptr<const WallClock> wall_clock_;                      // Binaries outlive this table.
  std::map<std::int32_t, std::vector<std::uint64_t>> jit_programs_;  // Their starts, by pid.
  symbols::KernelBinary* kernel_ = nullptr;
  std::shared_ptr<const symbols::BpfPrograms> bpf_programs_;  // Read on first use.
  // By path, build id and inode number.
  std::multimap<std::tuple<std::string, std::string, std::uint64_t>, Known> known_;
  // By the path, offset and length of a mapping.
  std::map<std::tuple<std::string, std::uint64_t, std::uint64_t>, std::uint64_t> image_offsets_;
};

}  // namespace perfhost::sources

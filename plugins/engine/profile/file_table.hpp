#pragma once

#include <map>
#include <tuple>

#include "kernel/records.hpp"
#include "perfdata/metadata.hpp"
#include "profile/address_space.hpp"
#include "profile/catalog.hpp"
#include "symbols/origin.hpp"

namespace perfhost::symbols {
class KernelBinary;
}

namespace perfhost::profile {

// Says which file a mapping record is about, and how its addresses become locations.
class FileTable {
 public:
  FileTable(Catalog& catalog, const perfdata::Metadata& metadata, const symbols::Origin& origin)
      : catalog_(catalog), metadata_(metadata), origin_(origin) {}

  Mapping user_mapping(const kernel::MappingRecord& record);
  // A JIT maps its dump for no other reason than to have the recording name it.
  void attach_jit_dump(const kernel::MappingRecord& record, AddressSpace& space);
  Mapping kernel_mapping(const kernel::MappingRecord& record);
  Mapping module_mapping(const kernel::MappingRecord& record);
  Mapping generated_mapping(const kernel::KernelSymbolRecord& record);

 private:
  struct Known {
    FileId id;
    std::uint64_t generation;
  };

  FileId intern(const std::string& path, std::string_view build_id, kernel::Inode inode,
                auto make_file);
  Mapping anonymous_mapping(const kernel::MappingRecord& record);
  embedded::File* find_embedded(const std::string& identity) const;
  bool has_perf_map(std::int32_t pid) const;
  std::string build_id_of(const kernel::MappingRecord& record) const;

  Catalog& catalog_;
  const perfdata::Metadata& metadata_;
  const symbols::Origin& origin_;
  const symbols::KernelBinary* kernel_ = nullptr;
  // By path, build id and inode number.
  std::multimap<std::tuple<std::string, std::string, std::uint64_t>, Known> known_;
};

}  // namespace perfhost::profile

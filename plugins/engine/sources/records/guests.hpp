#pragma once

#include <set>

#include "engine/perfdata/metadata.hpp"
#include "engine/model/address_space.hpp"
#include "engine/model/catalog.hpp"
#include "engine/symbols/guest/guest_binary.hpp"
#include "engine/symbols/guest/guest_files.hpp"

namespace perfhost::profile {

// What is mapped in the guests of a hypervisor. A guest goes by the process that runs it.
class Guests {
 public:
  // Throws Error if a file that the user gave will not do.
  Guests(Catalog& catalog, const perfdata::Metadata& metadata, const symbols::Origin& origin);

  // `mode` is one of the guests' two.
  void map(const kernel::MappingRecord& record, std::uint8_t mode);
  const Mapping* find(std::int32_t pid, std::uint8_t mode, std::uint64_t address);
  // True the first time that it is asked of a process.
  bool is_new_runner(std::int32_t pid) { return runners_.insert(pid).second; }

 private:
  struct Guest {
    const symbols::GuestFiles* files;
    std::shared_ptr<const symbols::GuestSymbols> symbols;
    std::int32_t pid;
    bool has_kernel = false;
    AddressSpace kernel;
    AddressSpace modules;
    std::map<std::int32_t, AddressSpace> processes;
  };

  Guest& guest(std::int32_t pid);
  Guest& guest_or_default(std::int32_t pid);
  void map_kernel(Guest& guest, const kernel::MappingRecord& record);
  void map_module(Guest& guest, const std::string& path, const kernel::Module& module);
  void map_program(Guest& guest, const kernel::MappingRecord& record);
  std::unique_ptr<symbols::Binary> kernel_binary(const Guest& guest,
                                                 const symbols::Landmark& landmark,
                                                 const std::string& build_id) const;
  FileId intern(std::int32_t pid, File file);

  Catalog& catalog_;
  const perfdata::Metadata& metadata_;
  const symbols::Origin& origin_;
  std::map<std::int32_t, symbols::GuestFiles> files_;
  std::map<std::int32_t, Guest> guests_;
  std::set<std::int32_t> runners_;
  std::map<std::string, FileId> known_;  // By identity.
};

}  // namespace perfhost::profile

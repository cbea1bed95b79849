#pragma once

#include "engine/model/address_locator.hpp"
#include "engine/model/address_space.hpp"
#include "engine/model/catalog.hpp"
#include "engine/perfdata/metadata.hpp"
#include "engine/symbols/guest/guest_binary.hpp"
#include "engine/symbols/guest/guest_files.hpp"

namespace perfhost::sources {

class Guests final : public model::GuestSpaces {
 public:
  // Throws Error if a file that the user gave will not do.
  Guests(model::Catalog& catalog, const perfdata::Metadata& metadata,
         const symbols::Origin& origin);

  // `mode` is one of the guests' two.
  void map(const kernel::MappingRecord& record, std::uint8_t mode);
  const model::Mapping* find(std::int32_t pid, std::uint8_t mode, std::uint64_t address) override;

 private:
  struct Guest {
    const symbols::GuestFiles* files;
    std::shared_ptr<const symbols::GuestSymbols> symbols;
    std::int32_t pid;
    bool has_kernel = false;
    model::AddressSpace kernel;
    model::AddressSpace modules;
    std::map<std::int32_t, model::AddressSpace> processes;
  };

  Guest& guest(std::int32_t pid);
  Guest& guest_or_default(std::int32_t pid);
  void map_kernel(Guest& guest, const kernel::MappingRecord& record);
  void map_module(Guest& guest, const std::string& path, const kernel::Module& module);
  void map_program(Guest& guest, const kernel::MappingRecord& record);
  std::unique_ptr<symbols::Binary> kernel_binary(const Guest& guest,
                                                 const symbols::ReferenceSymbol& reference,
                                                 const std::string& build_id) const;
  FileId intern(std::int32_t pid, model::File file);

  model::Catalog& catalog_;
  const perfdata::Metadata& metadata_;
  const symbols::Origin& origin_;
  std::map<std::int32_t, symbols::GuestFiles> files_;
  std::map<std::int32_t, Guest> guests_;

  std::map<std::string, FileId> known_;  // By identity.
};

}  // namespace perfhost::sources

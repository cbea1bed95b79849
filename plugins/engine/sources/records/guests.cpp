#include "engine/sources/records/guests.hpp"

#include <fmt/format.h>

#include "engine/sources/records/mapped_files.hpp"
#include "engine/symbols/elf/debug_locator.hpp"
#include "engine/symbols/store/embedded_symbols.hpp"
#include "engine/symbols/symbol_sources.hpp"
#include "support/printable.hpp"

namespace perfhost::sources {
namespace {

using symbols::default_guest;

// It has an origin of its own, in which the guest's root stands for "/".
class GuestProgram : symbols::Origin, public symbols::ElfBinary {
 public:
  GuestProgram(symbols::RecordedFile recorded, Origin origin)
      : Origin(std::move(origin)), ElfBinary(std::move(recorded), *this) {}
};

}  // namespace

Guests::Guests(model::Catalog& catalog, const perfdata::Metadata& metadata,
               const symbols::Origin& origin)
    : catalog_(catalog),
      metadata_(metadata),
      origin_(origin),
      files_(symbols::find_guests(origin.paths)) {
  for (const auto& [pid, files] : files_) {
    auto& known = guest(pid);
    for (const auto& module : files.modules) {
      if (module.start != 0) map_module(known, "[" + module.name + "]", module);
    }
  }
  const auto& given = origin.paths.guest_kernel_symbols;
  if (!given.empty() && !guest(default_guest).symbols->list().has_kernel()) {
    throw Error(fmt::format(
        "cannot use {} as the guest's kallsyms: it shows no addresses. Read it as the guest's root",
        given));
  }
}

Guests::Guest& Guests::guest(std::int32_t pid) {
  if (const auto known = guests_.find(pid); known != guests_.end()) return known->second;
  if (pid != default_guest && !files_.contains(pid)) {
    const auto& usual = guest(default_guest);
    return guests_[pid] = {.files = usual.files,
                           .symbols = usual.symbols,
                           .pid = pid,
                           .modules = usual.modules};
  }
  const auto& files = files_[pid];
  return guests_[pid] = {&files, std::make_shared<symbols::GuestSymbols>(files.kernel_symbols),
                         pid};
}

Guests::Guest& Guests::guest_or_default(std::int32_t pid) {
  return guest(guests_.contains(pid) ? pid : default_guest);
}

void Guests::map(const kernel::MappingRecord& record, std::uint8_t mode) {
  const std::string path(record.path);
  if (mode == PERFHOST_MODE_GUEST_USER) {
    map_program(guest_or_default(record.pid), record);
  } else if (path.starts_with(symbols::guest_kernel_prefix)) {
    map_kernel(guest(std::max(record.pid, default_guest)), record);
  } else if (path.starts_with('/') || path.starts_with('[')) {
    map_module(guest(std::max(record.pid, default_guest)), path,
               {module_name(path), record.start, record.length});
  }
}

const model::Mapping* Guests::find(std::int32_t pid, std::uint8_t mode, std::uint64_t address) {
  auto& own = guest_or_default(pid);
  if (mode == PERFHOST_MODE_GUEST_USER) return own.processes[pid].find(address);
  if (const auto* module = own.modules.find(address)) return module;
  // A recording names a guest's kernel only if its recorder was told of it.
  if (!own.has_kernel && !(own.files->kernel_symbols.empty() && own.files->kernel_image.empty()))
    map_kernel(own, {.path = symbols::guest_kernel_name(own.pid)});
  return own.kernel.find(address);
}

void Guests::map_kernel(Guest& guest, const kernel::MappingRecord& record) {
  // The name ends in a symbol's, and the offset is that symbol's address.
  const std::string name(record.path.substr(0, record.path.find(']') + 1));
  const symbols::ReferenceSymbol reference{std::string(record.path.substr(name.size())),
                                           record.file_offset};
  const std::string build_id(record.build_id.empty() ? metadata_.build_id_of(name)
                                                     : record.build_id);
  const FileId file = intern(guest.pid, {name, name, kernel_binary(guest, reference, build_id),
                                         PERFHOST_FILE_KERNEL, build_id});
  guest.kernel.map(
      record.start,
      {record.length == 0 ? UINT64_MAX : end_of(record.start, record.length), 0, file});
  guest.has_kernel = true;
}

std::unique_ptr<symbols::Binary> Guests::kernel_binary(const Guest& guest,
                                                       const symbols::ReferenceSymbol& reference,
                                                       const std::string& build_id) const {
  const auto& path = guest.files->kernel_image;
  if (path.empty()) return std::make_unique<symbols::GuestKernelBinary>(guest.symbols, reference);
  if (!build_id.empty() && !symbols::has_build_id(path, build_id)) {
    throw Error(
        fmt::format("cannot use {} as the guest's kernel: it is another build than the recorded {}",
                    path, symbols::to_hex(build_id)));
  }
  symbols::LocatedFiles files{.runtime_path = path};
  symbols::add_debug_files(files, path, origin_);
  // If the recording does not say how far the kernel was moved at boot, its kallsyms may.
  return std::make_unique<symbols::ElfBinary>(
      files, reference.address != 0
                 ? reference
                 : symbols::ReferenceSymbol{"_text", guest.symbols->list().address_of("_text")});
}

void Guests::map_module(Guest& guest, const std::string& path, const kernel::Module& module) {
  const FileId file =
      intern(guest.pid, {path, "[" + module.name + "]",
                         std::make_unique<symbols::GuestModuleBinary>(guest.symbols, module),
                         PERFHOST_FILE_KERNEL});
  guest.modules.map(module.start, {end_of(module.start, module.size), 0 - module.start, file});
}

void Guests::map_program(Guest& guest, const kernel::MappingRecord& record) {
  const std::string path(record.path);
  model::File file{path, base_name(path), nullptr, symbols::kind_of_file(path),
                   std::string(record.build_id)};
  // Nothing but a build id could show that one of the host's files is the same.
  if (path.starts_with('/') && !(guest.files->root.empty() && file.build_id.empty())) {
    auto origin = origin_;
    origin.paths.root = guest.files->root;
    file.binary = std::make_unique<GuestProgram>(symbols::RecordedFile{path, file.build_id},
                                                 std::move(origin));
  }
  guest.processes[record.pid].map(
      record.start, {end_of(record.start, record.length), record.file_offset - record.start,
                     intern(guest.pid, std::move(file))});
}

FileId Guests::intern(std::int32_t pid, model::File file) {
  file.identity = fmt::format("guest {} {} {}", pid, symbols::to_hex(file.build_id), file.path);
  const auto [entry, is_new] = known_.try_emplace(file.identity, catalog_.files.next_id());
  if (!is_new) return entry->second;
  file.path = printable(file.path);
  file.name = printable(file.name);
  if (catalog_.embedded_symbols) file.embedded = catalog_.embedded_symbols->find(file.identity);
  catalog_.files.push_back(std::move(file));
  return entry->second;
}

}  // namespace perfhost::sources

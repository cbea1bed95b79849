#include "engine/unwind/offered_file.hpp"

#include <perfhost/plugin.hpp>

#include "engine/symbols/elf/elf_binary.hpp"
#include "engine/symbols/elf/elf_symbols.hpp"
#include "engine/symbols/jit/jit_file.hpp"

namespace perfhost::unwind {
namespace {

const symbols::LocatedFiles& files_of(const model::File& file) {
  return static_cast<const symbols::ElfBinary&>(*file.binary).files();
}

// From an address of link time to an offset, in the file's code.
std::uint64_t bias_of_code(const symbols::ElfFile& file) {
  GElf_Phdr segment{};
  for (int index = 0; gelf_getphdr(file.get(), index, &segment) != nullptr; ++index) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0)
      return segment.p_offset - segment.p_vaddr;
  }
  return 0;
}

}  // namespace

bool OfferedFile::may_offer(const model::File& file) {
  return dynamic_cast<const symbols::ElfBinary*>(file.binary.get()) != nullptr;
}

template <OfferedFile::Tables Which>
int OfferedFile::find(void* self, const char* name, std::uint64_t* offset, std::uint64_t* length) {
  std::optional<GElf_Sym> symbol;
  guarded([&] { symbol = static_cast<OfferedFile*>(self)->find_symbol(name, Which); });
  if (!symbol) return 0;
  *offset = symbol->st_value;
  *length = symbol->st_size;
  return 1;
}

OfferedFile::OfferedFile(const model::File& file, std::int32_t pid, const symbols::Origin& origin,
                         Note note)
    : file_(file),
      note_(std::move(note)),
      flat_{sizeof(flat_), file.path.c_str(), this},
      runtime_([&file] { return files_of(file).open_runtime(); }),
      growing_([&file, pid, &origin] {
        const auto found = symbols::JitFile::locate({.path = file.path, .pid = pid}, {}, origin);
        return found.refusal.empty() ? kernel::open_regular_file(found.path)
                                     : kernel::FileDescriptor();
      }) {
  flat_.image = [](void* self) {
    std::string_view bytes;
    guarded([&] { bytes = static_cast<OfferedFile*>(self)->image(); });
    return borrow(bytes);
  };
  flat_.find_symbol = &find<Tables::all>;
  flat_.find_export = &find<Tables::dynamic>;
  flat_.read_image = [](void* self, std::uint64_t offset, void* buffer, std::size_t length) {
    bool is_read = false;
    guarded([&] {
      is_read =
          static_cast<OfferedFile*>(self)->read_image(offset, {static_cast<char*>(buffer), length});
    });
    return is_read ? 1 : 0;
  };
  flat_.note = [](void* self, perfhost_string text) {
    guarded([&] { static_cast<OfferedFile*>(self)->note_(view(text)); });
  };
  flat_.read = [](void* self, std::uint64_t offset, void* buffer, std::size_t length) {
    std::size_t count = 0;
    guarded([&] {
      if (const auto& open = static_cast<OfferedFile*>(self)->growing_.get())
        count = open.read_at({static_cast<char*>(buffer), length}, offset);
    });
    return count;
  };
}

std::string_view OfferedFile::image() {
  const auto& runtime = runtime_.get();
  const std::scoped_lock lock(mutex_);
  std::size_t size = 0;
  const char* bytes = runtime ? elf_rawfile(runtime->get(), &size) : nullptr;
  return {bytes, bytes != nullptr ? size : 0};
}

// Its value is an offset.
std::optional<GElf_Sym> OfferedFile::find_symbol(std::string_view name, Tables tables) {
  const auto& runtime = runtime_.get();
  if (!runtime) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  const bool is_dynamic = tables == Tables::dynamic;
  auto symbol = is_dynamic ? exported_symbol(*runtime, name) : defined_symbol(*runtime, name);
  if (const auto debug = symbol || is_dynamic ? std::nullopt : files_of(file_).open_debug())
    symbol = defined_symbol(*debug, name);
  if (symbol) symbol->st_value += bias_of_code(*runtime);
  return symbol;
}

bool OfferedFile::read_image(std::uint64_t offset, std::span<char> buffer) {
  const auto bytes = image();
  const auto& runtime = runtime_.get();
  if (!runtime) return false;
  const std::scoped_lock lock(mutex_);
  const std::uint64_t address = offset - bias_of_code(*runtime);
  GElf_Phdr segment{};
  for (int index = 0; gelf_getphdr(runtime->get(), index, &segment) != nullptr; ++index) {
    const std::uint64_t within = address - segment.p_vaddr;
    if (segment.p_type != PT_LOAD || within >= segment.p_memsz) continue;
    if (buffer.size() > segment.p_memsz - within || segment.p_offset > bytes.size()) return false;
    const auto held = bytes.substr(segment.p_offset, segment.p_filesz);
    if (held.size() != segment.p_filesz) return false;
    std::ranges::fill(buffer, '\0');  // As the loader fills what the file leaves out.
    if (within < held.size()) held.copy(buffer.data(), buffer.size(), within);
    return true;
  }
  return false;
}

}  // namespace perfhost::unwind

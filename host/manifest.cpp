#include "manifest.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <perfhost/plugin.hpp>
#include <system_error>

#include "os/file_descriptor.hpp"

namespace perfhost::host {
namespace {

constexpr std::size_t largest_note_segment = 1 << 20;

// Every start reads every plugin, so the usual one costs a single read.
class PluginFile {
 public:
  explicit PluginFile(const Candidate& candidate) {
    const auto [folder, name] = candidate.place();
    struct stat status = candidate.status.value_or(decltype(status){});
    if (!candidate.status && fstatat(folder, name, &status, 0) != 0)
      throw Error(std::generic_category().message(errno));
    if (!S_ISREG(status.st_mode)) throw Error("not a regular file");
    size_ = static_cast<std::uint64_t>(status.st_size);
    file_ = kernel::FileDescriptor(openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!file_) throw Error(std::generic_category().message(errno));
    head_size_ = file_.read_at(head_, 0);
  }

  std::uint64_t size() const { return size_; }

  void require(std::uint64_t offset, std::uint64_t length) const {
    if (offset > size_ || length > size_ - offset) throw Error("the file is truncated");
  }

  template <typename Item>
  std::vector<Item> read(std::uint64_t offset, std::size_t count) const {
    require(offset, count * sizeof(Item));
    std::vector<Item> items(count);
    const std::span bytes(reinterpret_cast<char*>(items.data()), count * sizeof(Item));
    if (offset + bytes.size() <= head_size_) {
      std::copy_n(head_.data() + offset, bytes.size(), bytes.data());
    } else if (file_.read_at(bytes, offset) != bytes.size()) {
      throw Error("the file is truncated");
    }
    return items;
  }

 private:
  kernel::FileDescriptor file_;
  std::uint64_t size_ = 0;
  std::array<char, 4096> head_;
  std::size_t head_size_ = 0;
};

ElfW(Ehdr) read_header(const PluginFile& file) {
  if (file.size() < sizeof(ElfW(Ehdr))) throw Error("not an ELF shared library");
  const auto header = file.read<ElfW(Ehdr)>(0, 1).front();
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) throw Error("not an ELF shared library");
  if (header.e_type != ET_DYN || header.e_phentsize != sizeof(ElfW(Phdr))) {
    throw Error("not a shared library for this machine");
  }
  return header;
}

std::optional<std::string_view> find_manifest(std::string_view notes, std::size_t alignment) {
  const auto aligned = [&](std::size_t size) {
    return (size + alignment - 1) / alignment * alignment;
  };
  constexpr std::string_view owner(PERFHOST_NOTE_OWNER, sizeof(PERFHOST_NOTE_OWNER));
  while (notes.size() >= sizeof(ElfW(Nhdr))) {
    ElfW(Nhdr) note;
    std::memcpy(&note, notes.data(), sizeof(note));
    const std::size_t content = aligned(sizeof(note) + note.n_namesz);
    if (content + note.n_descsz > notes.size()) break;
    if (notes.substr(sizeof(note), note.n_namesz) == owner) {
      if (note.n_type > PERFHOST_ABI_VERSION) {
        throw Error(fmt::format("it needs a newer perfhost: plugin ABI {}, and this one has {}",
                                note.n_type, PERFHOST_ABI_VERSION));
      }
      return notes.substr(content, note.n_descsz);
    }
    notes.remove_prefix(std::min(notes.size(), aligned(content + note.n_descsz)));
  }
  return std::nullopt;
}

// Only commas part them: the name of an action has a space in it.
std::vector<std::string> split_names(std::string_view list) {
  std::vector<std::string> names;
  for (std::size_t start = 0; (start = list.find_first_not_of(", ", start)) < list.size();) {
    start += names.emplace_back(list.substr(start, list.find(',', start) - start)).size();
  }
  return names;
}

std::vector<Declaration> parse_manifest(std::string_view content) {
  const auto next_string = [&] {
    const auto end = content.find('\0');
    if (end == std::string_view::npos) throw Error("its manifest is damaged");
    std::string text(content.substr(0, end));
    content.remove_prefix(end + 1);
    return text;
  };
  std::vector<Declaration> declarations;
  while (!content.empty() && content.front() != '\0') {
    const auto kind = next_string();
    const auto space = std::min(kind.find(' '), kind.size());
    auto& declaration =
        declarations.emplace_back(Declaration{kind.substr(0, space), split_names(next_string())});
    declaration.summary = next_string();
    declaration.selector = kind.substr(std::min(space + 1, kind.size()));
    if (declaration.names.empty()) throw Error("its manifest has a nameless provider");
  }
  if (declarations.empty()) throw Error("its manifest names no provider");
  return declarations;
}

}  // namespace

std::vector<Declaration> read_manifest(const Candidate& file) {
  const PluginFile plugin(file);
  const auto header = read_header(plugin);
  const auto segments = plugin.read<ElfW(Phdr)>(header.e_phoff, header.e_phnum);
  // The loader would map a half-copied file and die of SIGBUS.
  for (const auto& segment : segments) plugin.require(segment.p_offset, segment.p_filesz);
  for (const auto& segment : segments) {
    if (segment.p_type != PT_NOTE || segment.p_filesz > largest_note_segment) continue;
    const auto notes = plugin.read<char>(segment.p_offset, segment.p_filesz);
    const std::size_t alignment = segment.p_align == 8 ? 8 : 4;
    if (const auto manifest = find_manifest({notes.data(), notes.size()}, alignment)) {
      return parse_manifest(*manifest);
    }
  }
  throw Error("not a perfhost plugin: it has no manifest (see PERFHOST_PLUGIN in the SDK)");
}

}  // namespace perfhost::host

#include "engine/capture/output/stdio_buffer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "abi/records.hpp"
#include "engine/symbols/elf/elf_file.hpp"
#include "engine/symbols/elf/elf_symbols.hpp"
#include "system/processes.hpp"

namespace perfhost::capture {
namespace {

using kernel::FileDescriptor;

constexpr int most_streams = 1024;
constexpr std::uint64_t largest_buffer = 4 << 20;

bool read_exactly(const FileDescriptor& file, void* place, std::size_t size, std::uint64_t offset) {
  return pread(file.get(), place, size, static_cast<off_t>(offset)) == static_cast<ssize_t>(size);
}

// Of glibc's FILE, whose layout is part of its ABI.
struct Stream {
  std::uint64_t start;
  std::uint64_t end;
  std::uint64_t next;
  int descriptor;

  bool operator==(const Stream&) const = default;
};

std::optional<Stream> stream_at(const FileDescriptor& memory, std::uint64_t address) {
  std::array<char, sizeof(std::FILE)> bytes{};
  if (!read_exactly(memory, bytes.data(), bytes.size(), address)) return std::nullopt;
  const auto pointer = [&](std::size_t offset) -> std::uint64_t {
    return kernel::load<std::uintptr_t>(&bytes[offset], kernel::ByteOrder::native);
  };
  const auto descriptor =
      kernel::load<std::uint32_t>(&bytes[offsetof(std::FILE, _fileno)], kernel::ByteOrder::native);
  return Stream{pointer(offsetof(std::FILE, _IO_write_base)),
                pointer(offsetof(std::FILE, _IO_write_ptr)), pointer(offsetof(std::FILE, _chain)),
                static_cast<int>(descriptor)};
}

std::uint64_t exported_address(const std::string& path, std::string_view name) {
  const auto file = symbols::ElfFile::open(path);
  const auto symbol = file ? symbols::defined_symbol(*file, name) : std::nullopt;
  return symbol ? symbol->st_value : 0;
}

std::uint64_t address_of_stream_list(const kernel::Machine& machine, int pid) {
  std::uint64_t address = 0;
  kernel::for_each_mapping(machine, pid, pid, [&](const kernel::MappingRecord& mapping) {
    if (address != 0 || mapping.file_offset != 0 || !mapping.path.ends_with("/libc.so.6")) return;
    const auto path = kernel::root_of(machine, pid) + std::string(mapping.path);
    if (const auto own = exported_address(path, "_IO_list_all")) address = mapping.start + own;
  });
  return address;
}

}  // namespace

std::optional<StdioBuffer> StdioBuffer::find(const kernel::Machine& machine, int pid,
                                             const FileDescriptor& file) {
  const auto process = fmt::format("{}/{}", machine.proc_root, pid);
  FileDescriptor memory(open((process + "/mem").c_str(), O_RDONLY | O_CLOEXEC));
  std::uintptr_t address = 0;
  if (!memory ||
      !read_exactly(memory, &address, sizeof(address), address_of_stream_list(machine, pid))) {
    return std::nullopt;
  }
  const auto wanted = file.status();
  for (int left = most_streams; left != 0; --left) {
    const auto stream = stream_at(memory, address);
    if (!stream) break;
    struct stat status{};
    if (stat(fmt::format("{}/fd/{}", process, stream->descriptor).c_str(), &status) == 0 &&
        status.st_ino == wanted.st_ino && status.st_dev == wanted.st_dev) {
      return StdioBuffer(std::move(memory), address, stream->descriptor);
    }
    address = stream->next;
  }
  return std::nullopt;
}

std::optional<std::string> StdioBuffer::read(const FileDescriptor& file, std::uint64_t size) const {
  const auto stream = stream_at(memory_, stream_);
  if (!stream || stream->descriptor != descriptor_ || stream->end - stream->start > largest_buffer)
    return std::nullopt;
  std::string bytes(stream->end - stream->start, '\0');
  if (!read_exactly(memory_, bytes.data(), bytes.size(), stream->start) ||
      stream_at(memory_, stream_) != stream ||
      static_cast<std::uint64_t>(file.status().st_size) != size) {
    return std::nullopt;
  }
  // The process may be between its call of write and the emptying of the buffer.
  std::string last(bytes.size(), '\0');
  const bool is_written = !bytes.empty() && bytes.size() <= size &&
                          read_exactly(file, last.data(), last.size(), size - last.size()) &&
                          last == bytes;
  return is_written ? std::nullopt : std::optional(std::move(bytes));
}

}  // namespace perfhost::capture

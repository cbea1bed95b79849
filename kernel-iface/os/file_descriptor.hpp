#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>

namespace perfhost::kernel {

// Throws std::system_error for errno, as "WHAT: cause".
[[noreturn]] void throw_errno(const std::string& what);

// Throws if errno tells of a lack of memory or descriptors, which must not pass for a missing file.
void throw_if_exhausted(const std::string& what);

class FileDescriptor {
 public:
  FileDescriptor() = default;
  explicit FileDescriptor(int descriptor) : descriptor_(descriptor) {}
  FileDescriptor(FileDescriptor&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~FileDescriptor();

  int get() const { return descriptor_; }
  explicit operator bool() const { return descriptor_ >= 0; }
  struct stat status() const;

  // Waits for at least one byte. 0 is the end.
  std::size_t read_some(std::span<char> buffer) const;
  // These two fall short only at the end.
  std::size_t read(std::span<char> buffer) const;
  std::size_t read_at(std::span<char> buffer, std::uint64_t offset) const;

  void write(std::string_view bytes) const;
  void write_at(std::string_view bytes, std::uint64_t offset) const;

 private:
  int descriptor_ = -1;
};

// Not open if the path is no readable regular file. Never blocks on a FIFO or wakes a device.
// This and read_file throw std::system_error if memory or descriptors run out.
FileDescriptor open_regular_file(const std::string& path);

// The whole of a regular, procfs or sysfs file.
std::optional<std::string> read_file(const std::string& path);

}  // namespace perfhost::kernel

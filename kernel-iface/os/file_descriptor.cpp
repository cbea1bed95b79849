#include "os/file_descriptor.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

namespace perfhost::kernel {
namespace {

std::size_t transfer_once(const char* what, auto system_call) {
  for (;;) {
    const ssize_t count = system_call();
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno != EINTR) throw_errno(what);
  }
}

// `system_call` gets the number of bytes done so far.
std::size_t transfer_all(const char* what, std::size_t size, auto system_call) {
  std::size_t done = 0;
  while (done < size) {
    const std::size_t count = transfer_once(what, [&] { return system_call(done); });
    if (count == 0) break;
    done += count;
  }
  return done;
}

bool raise_descriptor_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= limit.rlim_max) return false;
  limit.rlim_cur = std::min(limit.rlim_max, 2 * limit.rlim_cur + 64);
  return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

// Other threads hold theirs only while they read a file.
int open_when_possible(const std::string& path, int flags) {
  constexpr int most_waits = 500;
  for (int waits = 0;;) {
    const int descriptor = open(path.c_str(), flags);
    if (descriptor >= 0 || errno != EMFILE || waits == most_waits) return descriptor;
    if (raise_descriptor_limit()) continue;
    usleep(1000);
    ++waits;
  }
}

}  // namespace

void throw_if_exhausted(const std::string& what) {
  if (errno == EMFILE) throw_errno(what + " within `ulimit -n`");
  if (errno == ENFILE || errno == ENOMEM) throw_errno(what);
}

void throw_errno(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

FileDescriptor::~FileDescriptor() {
  if (descriptor_ >= 0) close(descriptor_);
}

struct stat FileDescriptor::status() const {
  struct stat result{};
  if (fstat(descriptor_, &result) != 0) throw_errno("fstat");
  return result;
}

std::size_t FileDescriptor::read_some(std::span<char> buffer) const {
  return transfer_once("cannot read",
                       [&] { return ::read(descriptor_, buffer.data(), buffer.size()); });
}

std::size_t FileDescriptor::read(std::span<char> buffer) const {
  return transfer_all("cannot read", buffer.size(), [&](std::size_t done) {
    return ::read(descriptor_, buffer.data() + done, buffer.size() - done);
  });
}

std::size_t FileDescriptor::read_at(std::span<char> buffer, std::uint64_t offset) const {
  return transfer_all("cannot read", buffer.size(), [&](std::size_t done) {
    return pread(descriptor_, buffer.data() + done, buffer.size() - done,
                 static_cast<off_t>(offset + done));
  });
}

void FileDescriptor::write(std::string_view bytes) const {
  transfer_all("cannot write", bytes.size(), [&](std::size_t done) {
    return ::write(descriptor_, bytes.data() + done, bytes.size() - done);
  });
}

void FileDescriptor::write_at(std::string_view bytes, std::uint64_t offset) const {
  transfer_all("cannot write", bytes.size(), [&](std::size_t done) {
    return pwrite(descriptor_, bytes.data() + done, bytes.size() - done,
                  static_cast<off_t>(offset + done));
  });
}

FileDescriptor open_regular_file(const std::string& path) {
  struct stat status{};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) return {};
  FileDescriptor file(exists ? open_when_possible(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1);
  if (!file && errno != ENOENT) throw_if_exhausted("cannot open " + path);
  return file;
}

std::optional<std::string> read_file(const std::string& path) {
  constexpr std::int64_t largest = 1 << 30;  // A recording may name /proc/kcore.
  const auto file = open_regular_file(path);
  if (!file || file.status().st_size > largest) return std::nullopt;
  std::string content;
  std::array<char, 1 << 14> buffer;
  try {
    while (const std::size_t count = file.read_some(buffer)) {
      if (std::ssize(content) >= largest) return std::nullopt;
      content.append(buffer.data(), count);
    }
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::not_enough_memory) throw;
    return std::nullopt;  // A process ended, or sysfs has no value to give.
  }
  return content;
}

}  // namespace perfhost::kernel

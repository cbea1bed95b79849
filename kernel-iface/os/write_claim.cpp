// A claim is a shared lock on one byte, since a folder can have no exclusive lock. The high half of
// the byte's offset says what is claimed, and the low half by whom. Where there are no locks, or
// the folder cannot be read, there is no claim, and writing goes ahead.
#include "os/write_claim.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <thread>

namespace perfhost::kernel {
namespace {

constexpr off_t claimants = off_t{1} << 32;
constexpr off_t pids = 1 << 22;
constexpr off_t range_of_file = off_t{1} << 62;  // Past all data: SMB enforces its locks.

// FNV-1a, which every build must agree on.
off_t range_of_name(std::string_view name) {
  std::uint32_t hash = 2166136261;
  for (const char letter : name) hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619;
  return (hash >> 2) * claimants;
}

// Containers that share a folder often have the same pids. Never the first or last of a range.
off_t own_claimant() {
  struct stat pid_namespace{};
  stat("/proc/self/ns/pid", &pid_namespace);
  return static_cast<off_t>(pid_namespace.st_ino % 1021) * pids + getpid();
}

struct flock byte_range(short type, off_t start, off_t length) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
}

std::optional<off_t> other_claimant(const FileDescriptor& file, off_t range) {
  if (!file) return std::nullopt;
  const off_t own = own_claimant();
  for (auto query : {byte_range(F_WRLCK, range, own),
                     byte_range(F_WRLCK, range + own + 1, claimants - own - 1)}) {
    if (fcntl(file.get(), F_OFD_GETLK, &query) == 0 && query.l_type != F_UNLCK && query.l_len == 1)
      return query.l_start - range;
  }
  return std::nullopt;
}

void refuse_if_claimed(const FolderEntry& entry, const FileDescriptor& file, off_t range) {
  const auto other = other_claimant(file, range);
  if (!other) return;
  const auto who = *other / pids == own_claimant() / pids
                       ? "process " + std::to_string(*other % pids)
                       : "a process in another container";
  throw std::runtime_error(entry.path() + " is being written by " + who +
                           ": wait for it to end, or use another file");
}

void mark(const FileDescriptor& file, off_t range) {
  auto lock = byte_range(F_RDLCK, range + own_claimant(), 1);
  if (file) fcntl(file.get(), F_OFD_SETLK, &lock);
}

void claim(const FolderEntry& entry, const FileDescriptor& file, off_t range) {
  refuse_if_claimed(entry, file, range);
  mark(file, range);
  // Of two that come at the same moment, the lower waits for the higher to give up.
  for (int tries = 0; tries < 100 && other_claimant(file, range) > own_claimant(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  refuse_if_claimed(entry, file, range);
}

FileDescriptor lockable_folder(const FolderEntry& entry) {
  return entry.beside(".").open(O_RDONLY | O_DIRECTORY);
}

FileDescriptor lockable_file(const FolderEntry& entry) {
  const auto status = entry.status();
  return status && S_ISREG(status->st_mode) ? entry.open(O_RDONLY | O_NONBLOCK) : FileDescriptor();
}

}  // namespace

WriteClaim::WriteClaim(const FolderEntry& entry) : folder_(lockable_folder(entry)) {
  claim(entry, folder_, range_of_name(entry.name()));
  file_ = lockable_file(entry);
  claim(entry, file_, range_of_file);
}

void WriteClaim::check(const FolderEntry& entry) {
  refuse_if_claimed(entry, lockable_folder(entry), range_of_name(entry.name()));
  refuse_if_claimed(entry, lockable_file(entry), range_of_file);
}

void WriteClaim::extend_to(const FileDescriptor& file) { mark(file, range_of_file); }

}  // namespace perfhost::kernel

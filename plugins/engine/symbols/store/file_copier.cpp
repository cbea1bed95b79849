#include "engine/symbols/store/file_copier.hpp"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>

#include <array>
#include <cstdlib>

#include "engine/base/executor.hpp"
#include "perf/clocks.hpp"

namespace perfhost::symbols {
namespace {

constexpr std::uint64_t largest_file = 256 << 20;
constexpr std::uint64_t most_bytes = 1 << 30;

// /tmp is often memory, which a container may be short of.
kernel::FileDescriptor make_temporary_file(std::uint64_t size) {
  for (const char* folder :
       std::initializer_list<const char*>{std::getenv("TMPDIR"), "/var/tmp", "/tmp"}) {
    struct statvfs disk{};
    // The recording and the workload come first.
    if (folder == nullptr || statvfs(folder, &disk) != 0 ||
        disk.f_bavail * disk.f_frsize < 8 * size)
      continue;
    if (kernel::FileDescriptor file{open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600)})
      return file;
  }
  return {};
}

}  // namespace

void FileCopier::add(Job job) {
  const std::scoped_lock lock(mutex_);
  jobs_.push_back(std::move(job));
  if (!thread_.joinable()) thread_ = start_thread([this](const auto& stop) { run(stop); });
  changed_.notify_one();
}

void FileCopier::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !jobs_.empty(); }) && !stop.stop_requested()) {
    const auto job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    try {
      copy(job, stop);
    } catch (const std::exception&) {
      copied_bytes_ = most_bytes;  // Out of memory or descriptors, which the recorder needs more.
    }
    lock.lock();
  }
}

void FileCopier::copy(const Job& job, const std::stop_token& stop) {
  const auto size = static_cast<std::uint64_t>(job.status.st_size);
  if (size > largest_file || copied_bytes_ + size > most_bytes || !job.is_needed()) return;
  auto copy = make_temporary_file(size);
  if (!copy) return;
  for (off_t offset = 0; offset < job.status.st_size;) {
    if (stop.stop_requested() || sendfile(copy.get(), job.file->get(), &offset, 1 << 20) <= 0)
      return;
  }
  const auto after = job.file->status();
  if (after.st_size != job.status.st_size ||
      kernel::date_of(after.st_mtim) != kernel::date_of(job.status.st_mtim)) {
    return;
  }
  // Whatever copies it again takes these for the original's.
  const std::array<timespec, 2> times = {job.status.st_atim, job.status.st_mtim};
  futimens(copy.get(), times.data());
  fchmod(copy.get(), (job.status.st_mode & 0755) | S_IRUSR);
  copied_bytes_ += size;
  job.finish(std::move(copy));
}

}  // namespace perfhost::symbols

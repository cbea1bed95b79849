#include "held_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <deque>
#include <filesystem>

namespace perfhost {
namespace {

using kernel::FileDescriptor;

// While it lives, a standard descriptor leads elsewhere.
class Diversion {
 public:
  Diversion(int standard, const FileDescriptor& replacement)
      : standard_(standard), original_(fcntl(standard, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) {
    if (!original_ || dup2(replacement.get(), standard) < 0) kernel::throw_errno("dup");
  }
  Diversion(const Diversion&) = delete;
  Diversion& operator=(const Diversion&) = delete;
  ~Diversion() { dup2(original_.get(), standard_); }

 private:
  int standard_;
  FileDescriptor original_;
};

}  // namespace

HeldOutput::HeldOutput(const std::function<void()>& fork) {
  const auto folder = std::filesystem::temp_directory_path();
  file_ = FileDescriptor(open(folder.c_str(), O_TMPFILE | O_RDWR | O_APPEND | O_CLOEXEC, 0600));
  if (!file_) kernel::throw_errno("cannot make a temporary file in " + folder.string());
  const FileDescriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  std::deque<Diversion> diversions;
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (isatty(standard) != 0)
      diversions.emplace_back(standard, standard == STDIN_FILENO ? nothing : file_);
  }
  fork();
}

HeldOutput::~HeldOutput() {
  std::array<char, 1 << 16> buffer;
  // A workload that outlives us may still be writing.
  const off_t end = lseek(file_.get(), 0, SEEK_END);
  for (off_t offset = 0; offset < end;) {
    const ssize_t count = pread(file_.get(), buffer.data(), buffer.size(), offset);
    if (count <= 0) return;
    std::fwrite(buffer.data(), 1, static_cast<std::size_t>(count), stdout);
    offset += count;
  }
}

}  // namespace perfhost

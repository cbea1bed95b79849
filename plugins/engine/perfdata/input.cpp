#include "engine/perfdata/input.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <perfhost/store.hpp>
#include <stdexcept>
#include <vector>

#include "engine/perfdata/part_files.hpp"
#include "os/sudo.hpp"
#include "support/selection.hpp"

namespace perfhost::perfdata {
namespace {

bool stdin_is_pipe() {
  struct stat status{};
  return fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
}

// Its name is not repeated, since a URL may hold a password.
void refuse_store(const std::string& path) {
  const int cause = errno;
  if (!scheme_of(path).empty() || split_store_name(path).location != path) {
    throw std::runtime_error(
        "this needs a recording, and not a store: report, diff and export read those");
  }
  errno = cause;
}

}  // namespace

Input Input::open(const std::string& path, bool force) {
  Input input;
  const bool is_stdin = path == "-" || (path.empty() && stdin_is_pipe());
  input.name = is_stdin ? "standard input" : path.empty() ? "perf.data" : path;
  input.file = kernel::FileDescriptor(is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                               : ::open(input.name.c_str(), O_RDONLY | O_CLOEXEC));
  if (!input.file && errno == ENOENT && path.empty()) {
    throw std::runtime_error("there is no perf.data here: run 'perfhost record' first, or use -i");
  }
  if (!input.file && errno == ENOENT) refuse_store(path);
  if (!input.file) kernel::throw_errno("cannot open " + input.name);

  if (S_ISDIR(input.file.status().st_mode)) {
    input.folder = input.name;
    input.file = kernel::open_regular_file(input.folder + "/data");
    if (!input.file)
      throw std::runtime_error(input.name + " is a folder, and has no readable file 'data'");
  } else if (const std::filesystem::path name = input.name; name.filename() == "data") {
    input.folder = name.parent_path() / ".";
  }
  const auto status = input.file.status();
  if (S_ISREG(status.st_mode)) {
    if (!force && !is_stdin && !kernel::is_trusted_owner(status.st_uid)) {
      throw std::runtime_error(input.name +
                               " is owned by neither you nor root (-f reads it anyway)");
    }
    input.seekable = true;
    input.size = static_cast<std::uint64_t>(status.st_size);
    input.modified = status.st_mtim;
    for (const auto& part : input.folder.empty() ? std::vector<std::filesystem::path>()
                                                 : list_part_files(input.folder)) {
      std::error_code gone;
      const auto size = std::filesystem::file_size(part, gone);
      if (!gone) input.part_bytes += size;
    }
  }
  return input;
}

std::string Input::peek(std::size_t count) {
  std::string more(seekable ? count : count - std::min(count, peeked.size()), '\0');
  more.resize(seekable ? file.read_at(more, 0) : file.read(more));
  return seekable ? more : (peeked += more).substr(0, count);
}

void Input::make_seekable(std::string_view consumed) {
  const auto temporary = std::filesystem::temp_directory_path();
  kernel::FileDescriptor copy(::open(temporary.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
  if (!copy) kernel::throw_errno("cannot make a temporary file in " + temporary.string());
  copy.write(consumed);
  std::vector<char> buffer(1 << 20);
  while (const std::size_t count = file.read(buffer)) copy.write({buffer.data(), count});
  file = std::move(copy);
  seekable = true;
  size = static_cast<std::uint64_t>(file.status().st_size);
}

}  // namespace perfhost::perfdata

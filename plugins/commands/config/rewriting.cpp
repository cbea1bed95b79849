#include "rewriting.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <perfhost/plugin.hpp>

#include "os/output_file.hpp"

namespace perfhost::config {

void rewrite(const perfconfig::File& file, const std::function<std::string(std::string)>& edit) {
  const kernel::FolderEntry entry(file.path, kernel::FolderEntry::LastLink::followed);
  // The lock is on the folder, since the file is replaced.
  const auto folder = entry.beside(".").open(O_RDONLY);
  flock(folder.get(), LOCK_EX);
  const auto text = edit(file.read());
  if (text.size() > perfconfig::size_limit) throw Error(file.path + " would be over 1 MiB");
  if (const auto status = entry.status();
      status && (!S_ISREG(status->st_mode) || entry.is_in_procfs())) {
    throw Error("cannot write " + file.path + ": it is not a regular file");
  }
  kernel::OutputFile output(entry, {.owner = kernel::NewOwner::caller_if_folder_is});
  output.write(text);
  if (fsync(output.descriptor().get()) != 0) entry.fail();
  output.publish();
}

}  // namespace perfhost::config

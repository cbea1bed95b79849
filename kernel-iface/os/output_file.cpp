#include "os/output_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <system_error>
#include <tuple>

#include "os/sudo.hpp"

namespace perfhost::kernel {
namespace {

using LastLink = FolderEntry::LastLink;

bool has_chosen_name(const OutputRules& rules) {
  return rules.earlier != EarlierFile::displaced && rules.earlier != EarlierFile::refused;
}

bool keeps_same_file(const OutputRules& rules) {
  return rules.earlier == EarlierFile::overwritten || rules.earlier == EarlierFile::continued;
}

int append_flag(const OutputRules& rules) {
  return rules.earlier == EarlierFile::continued ? O_APPEND : 0;
}

std::optional<int> standard_stream_of(const struct stat& file) {
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    if (is_open_as(file, descriptor)) return descriptor;
  }
  return std::nullopt;
}

// A link such as /dev/stdout is always followed: replacing it would break the machine.
LastLink last_link_of(const std::filesystem::path& path, const OutputRules& rules) {
  if (!has_chosen_name(rules)) return LastLink::kept;
  struct stat target{};
  const bool is_stream =
      stat(path.c_str(), &target) == 0 && (!S_ISREG(target.st_mode) || standard_stream_of(target));
  return is_stream ? LastLink::followed : rules.last_link;
}

FolderEntry old_entry_of(const FolderEntry& entry) {
  return entry.beside(std::string(entry.name()) + ".old");
}

FileDescriptor duplicate(int descriptor) {
  return FileDescriptor(fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
}

bool link_as(const FileDescriptor& file, const FolderEntry& entry) {
  return linkat(AT_FDCWD, path_of_descriptor(file).c_str(), entry.folder().get(), entry.name(),
                AT_SYMLINK_FOLLOW) == 0;
}

bool rename_as(const FolderEntry& from, const FolderEntry& to) {
  return renameat(from.folder().get(), from.name(), to.folder().get(), to.name()) == 0;
}

// Sets errno if the bytes would not fit. Some file systems cannot tell.
bool make_room(const FileDescriptor& file, off_t offset, off_t size) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  errno = EFBIG;
  if (static_cast<rlim_t>(offset + size) > limit.rlim_cur) return false;
  return fallocate(file.get(), FALLOC_FL_KEEP_SIZE, offset, size) == 0 ||
         (errno != ENOSPC && errno != EDQUOT);
}

}  // namespace

bool is_open_as(const struct stat& file, int descriptor) {
  struct stat opened{};
  return fstat(descriptor, &opened) == 0 && !S_ISCHR(opened.st_mode) &&
         opened.st_dev == file.st_dev && opened.st_ino == file.st_ino;
}

OutputFile::OutputFile(const std::filesystem::path& path, const OutputRules& rules)
    : OutputFile(FolderEntry(path, last_link_of(path, rules)), rules) {}

OutputFile::OutputFile(FolderEntry entry, const OutputRules& rules)
    : entry_(std::move(entry)), rules_(rules) {
  auto earlier = entry_.status();
  if (earlier && has_chosen_name(rules) && !S_ISLNK(earlier->st_mode)) {
    const auto standard = standard_stream_of(*earlier);
    if (standard || !S_ISREG(earlier->st_mode) || entry_.is_in_procfs()) {
      route_ = Route::direct;
      file_ = standard ? duplicate(*standard) : entry_.open(O_WRONLY | O_APPEND);
      if (!file_) entry_.fail();
      return;
    }
  }
  if (rules.earlier == EarlierFile::kept_as_old) {
    claim_.emplace(entry_);
    earlier = entry_.status();  // A writer may have ended just now.
  } else if (has_chosen_name(rules)) {
    WriteClaim::check(entry_);
  }
  const bool is_own_file = earlier && S_ISREG(earlier->st_mode) && !entry_.is_planted(*earlier);
  if (earlier && keeps_same_file(rules)) {
    route_ = Route::copied;
    open_earlier(*earlier, O_CREAT | append_flag(rules));  // O_CREAT heeds fs.protected_regular.
    file_ = FileDescriptor(memfd_create("output", MFD_CLOEXEC));
  } else if (claim_ && is_own_file && earlier->st_size == 0) {
    // The caller made it for us, perhaps in a folder that we may not write.
    route_ = Route::placeholder;
    open_earlier(*earlier, 0);
    file_ = std::move(earlier_);
  } else {
    if (earlier) check_replaceable(*earlier);
    open_beside(is_own_file ? earlier : std::nullopt);
  }
  if (!file_) entry_.fail();
}

OutputFile::~OutputFile() {
  stream_.reset();
  if (route_ == Route::placeholder && !is_published_) std::ignore = ftruncate(file_.get(), 0);
}

void OutputFile::open_earlier(const struct stat& earlier, int flags) {
  earlier_ = entry_.open(O_WRONLY | O_NONBLOCK | flags, rules_.mode);
  if (!earlier_) entry_.fail();
  if (!is_open_as(earlier, earlier_.get()))
    throw std::runtime_error("cannot write " + path() + ": it was replaced just now");
}

// What would fail only at the end, when the work is done.
void OutputFile::check_replaceable(const struct stat& earlier) const {
  const auto refuse = [this](int cause) {
    errno = cause;
    entry_.fail();
  };
  if (rules_.earlier == EarlierFile::refused) refuse(EEXIST);
  if (S_ISDIR(earlier.st_mode)) refuse(EISDIR);
  const auto folder = entry_.folder().status();
  const uid_t user = geteuid();
  if ((folder.st_mode & S_ISVTX) != 0 && user != 0 && user != earlier.st_uid &&
      user != folder.st_uid) {
    refuse(EPERM);
  }
  if (rules_.earlier == EarlierFile::replaced &&
      faccessat(entry_.folder().get(), entry_.name(), W_OK, 0) != 0) {
    entry_.fail();
  }
  if (rules_.earlier != EarlierFile::kept_as_old) return;
  const auto old = old_entry_of(entry_);
  if (const auto status = old.status(); status && S_ISDIR(status->st_mode))
    throw std::runtime_error("cannot keep the earlier file: " + old.path() + " is a folder");
  WriteClaim::check(old);
}

// A file without a name vanishes however the process ends. NFS and a few others cannot make one.
void OutputFile::open_beside(const std::optional<struct stat>& earlier) {
  const int flags = O_RDWR | append_flag(rules_);
  file_ = entry_.beside(".").open(flags | O_TMPFILE, rules_.mode);
  if (!file_ && errno == EOPNOTSUPP) {
    file_ = temporary_.emplace(entry_).entry().open(flags | O_CREAT | O_EXCL, rules_.mode);
  }
  if (!file_) entry_.fail();
  set_owner(earlier);
  if (claim_) WriteClaim::extend_to(file_);
}

// Only root can give a file away, and the file is good all the same.
void OutputFile::set_owner(const std::optional<struct stat>& earlier) const {
  const bool is_replacement = earlier && rules_.earlier == EarlierFile::replaced;
  const bool is_for_caller = rules_.owner == NewOwner::caller;
  if (is_replacement) fchmod(file_.get(), earlier->st_mode & ACCESSPERMS);
  if (is_replacement || (earlier && rules_.earlier == EarlierFile::displaced && is_for_caller)) {
    if (fchown(file_.get(), earlier->st_uid, earlier->st_gid) != 0)
      std::ignore = fchown(file_.get(), static_cast<uid_t>(-1), earlier->st_gid);
  } else if (is_for_caller || entry_.folder().status().st_uid == caller_of_sudo()) {
    give_to_caller_of_sudo(file_.get());
  }
}

void OutputFile::write(std::string_view bytes) const {
  try {
    file_.write(bytes);
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot write " + path());
  }
}

FileDescriptor OutputFile::another_descriptor() const {
  auto copy = duplicate(file_.get());
  if (!copy) entry_.fail();
  return copy;
}

std::FILE* OutputFile::stream() {
  if (!stream_) {
    const int copy = fcntl(file_.get(), F_DUPFD_CLOEXEC, 0);
    if (copy >= 0) stream_.reset(fdopen(copy, "w"));
    if (!stream_) entry_.fail();
  }
  return stream_.get();
}

void OutputFile::publish() {
  if (stream_ && (std::fflush(stream_.get()) != 0 || std::ferror(stream_.get()) != 0))
    entry_.fail();
  // NFS tells of a full disk only when a descriptor is closed.
  if (const int copy = fcntl(file_.get(), F_DUPFD_CLOEXEC, 0); copy >= 0 && close(copy) != 0)
    entry_.fail();
  if (is_published_) return;
  const HeldInterruptions held;
  if (route_ == Route::renamed && !take_free_name()) take_name();
  if (route_ == Route::copied) copy_into_earlier();
  temporary_.reset();
  is_published_ = true;
}

bool OutputFile::take_free_name() {
  if (temporary_) return !entry_.status() && rename_as(temporary_->entry(), entry_);
  if (link_as(file_, entry_)) return true;
  if (errno != EEXIST) entry_.fail();
  return false;
}

void OutputFile::take_name() {
  if (!claim_ && has_chosen_name(rules_)) WriteClaim::check(entry_);
  const auto earlier = entry_.status();
  if (earlier && keeps_same_file(rules_)) {
    route_ = Route::copied;  // Another command has made it meanwhile.
    return open_earlier(*earlier, O_CREAT | append_flag(rules_));
  }
  if (earlier) check_replaceable(*earlier);
  if (!temporary_ && !link_as(file_, temporary_.emplace(entry_).entry())) entry_.fail();
  if (claim_ && earlier && earlier->st_size != 0) keep_earlier();
  if (!rename_as(temporary_->entry(), entry_)) entry_.fail();
}

void OutputFile::keep_earlier() const {
  const auto old = old_entry_of(entry_);
  // ext4 flushes a file that is renamed over another, which would stall the start of a recording.
  unlinkat(old.folder().get(), old.name(), 0);
  if (!rename_as(entry_, old)) throw_errno("cannot keep the earlier file as " + old.path());
}

void OutputFile::copy_into_earlier() {
  std::string text(static_cast<std::size_t>(file_.status().st_size), '\0');
  text.resize(file_.read_at(text, 0));
  const bool continues = rules_.earlier == EarlierFile::continued;
  if (!make_room(earlier_, continues ? earlier_.status().st_size : 0, std::ssize(text)))
    entry_.fail();
  // Those who have the descriptor or the stream go on in the earlier file.
  if (dup3(earlier_.get(), file_.get(), O_CLOEXEC) < 0 ||
      (stream_ && dup3(earlier_.get(), fileno(stream_.get()), O_CLOEXEC) < 0)) {
    entry_.fail();
  }
  earlier_ = {};
  write(text);
  if (!continues && ftruncate(file_.get(), std::ssize(text)) != 0) entry_.fail();
}

void make_output_folder(const std::filesystem::path& path) {
  const FolderEntry entry(path, LastLink::kept);
  if (mkdirat(entry.folder().get(), entry.name(), ACCESSPERMS) != 0)
    throw_errno("cannot make the folder " + entry.path());
  give_to_caller_of_sudo(entry.open(O_RDONLY | O_DIRECTORY).get());
}

}  // namespace perfhost::kernel

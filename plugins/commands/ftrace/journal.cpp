#include "journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <thread>

#include "control_file.hpp"
#include "os/folder_entry.hpp"
#include "support/text_scanner.hpp"
#include "system/sysfs.hpp"

namespace perfhost::ftrace {
namespace {

constexpr auto journals_folder = "/run/perfhost/ftrace/";

// A test's tracefs, or another kernel's, has journals of its own.
std::string journal_prefix(const std::string& root) {
  struct stat status{};
  if (stat(root.c_str(), &status) != 0) kernel::throw_errno("cannot read " + root);
  return fmt::format("{}-{}-", status.st_dev, status.st_ino);
}

// A line is "instance NAME", "setting NAME VALUE" or "tracer: NAME".
void undo_entry(const std::string& root, std::string_view entry) {
  TextScanner words(entry);
  const auto kind = words.word();
  const auto path = fmt::format("{}/{}", root, words.word());
  if (kind == "setting") write_setting(path, std::string(words.rest()));
  if (kind == "instance" && rmdir(path.c_str()) != 0) kernel::throw_errno("cannot remove " + path);
}

bool is_taken_over(const std::string& root, const std::string& entries) {
  const auto ours = find_field(entries, "tracer");
  const auto current = kernel::first_line_of(root + "/current_tracer");
  return !ours.empty() && current != ours && current != "nop";
}

// The files of a process that was killed stay open for a moment.
void undo_patiently(const std::string& root, std::string_view entry) {
  for (int tries_left = 500;; --tries_left) {
    try {
      return undo_entry(root, entry);
    } catch (const std::system_error& error) {
      if (error.code().value() == ENOENT) return;
      if (error.code().value() != EBUSY || tries_left == 0) throw;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

[[noreturn]] void guard(const Journal& journal, const kernel::FileDescriptor& lifeline) {
  // What kills perfhost by its name, group or session must not find this process.
  setsid();
  prctl(PR_SET_NAME, "ftrace-guardian");
  try {
    std::array<char, 1> nothing{};
    lifeline.read(nothing);
    journal.undo();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "perfhost ftrace: tracefs is not as it was: %s\n", error.what());
  }
  _exit(0);
}

}  // namespace

Journal::Journal(std::string root, std::string path, kernel::FileDescriptor file)
    : root_(std::move(root)), path_(std::move(path)), file_(std::move(file)) {}

Journal::Journal(std::string root)
    : root_(std::move(root)), path_(journals_folder + journal_prefix(root_) + "XXXXXX") {
  std::error_code ignored;
  std::filesystem::create_directories(journals_folder, ignored);
  file_ = kernel::FileDescriptor(mkostemp(path_.data(), O_APPEND | O_CLOEXEC));
  if (!file_) {
    path_.clear();
    file_ = kernel::FileDescriptor(memfd_create("journal", MFD_CLOEXEC));
  }
  if (!file_ || flock(file_.get(), LOCK_EX) != 0) kernel::throw_errno("cannot keep a journal");
}

void Journal::recover(const std::string& root) {
  const auto prefix = journal_prefix(root);
  for (const auto& name : kernel::names_in(journals_folder)) {
    if (!name.starts_with(prefix)) continue;
    const auto path = journals_folder + name;
    kernel::FileDescriptor file(open(path.c_str(), O_RDWR | O_NOFOLLOW | O_CLOEXEC));
    // An empty one may be about to be locked.
    if (!file || flock(file.get(), LOCK_EX | LOCK_NB) != 0 || file.status().st_size == 0 ||
        file.status().st_uid != geteuid())
      continue;
    if (is_taken_over(root, kernel::text_of(path))) {
      unlink(path.c_str());
    } else {
      Journal(root, path, std::move(file)).undo();
    }
  }
}

void Journal::note_tracer(const std::string& tracer) const {
  file_.write(fmt::format("tracer: {}\n", tracer));
}

void Journal::note_instance(const std::string& name) const {
  file_.write(fmt::format("instance {}\n", name));
}

void Journal::note_setting(const std::string& name, const std::string& earlier_value) const {
  file_.write(fmt::format("setting {} {}\n", name, earlier_value));
}

void Journal::undo() const {
  auto entries = kernel::text_of(kernel::path_of_descriptor(file_));
  while (!entries.empty()) {
    entries.pop_back();
    const auto start = entries.rfind('\n') + 1;
    undo_patiently(root_, std::string_view(entries).substr(start));
    entries.resize(start);
    if (ftruncate(file_.get(), static_cast<off_t>(start)) != 0)
      kernel::throw_errno("cannot shorten the journal");
  }
  if (!path_.empty()) unlink(path_.c_str());
}

Guardian::Guardian(const Journal& journal) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) kernel::throw_errno("pipe");
  const kernel::FileDescriptor far_end(ends[0]);
  lifeline_ = kernel::FileDescriptor(ends[1]);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  pid_ = fork();
  if (pid_ == 0) {
    lifeline_ = {};
    guard(journal, far_end);
  }
  sigprocmask(SIG_SETMASK, &before, nullptr);
  if (pid_ < 0) kernel::throw_errno("cannot start a process");
}

Guardian::~Guardian() {
  lifeline_ = {};
  waitpid(pid_, nullptr, 0);
}

}  // namespace perfhost::ftrace

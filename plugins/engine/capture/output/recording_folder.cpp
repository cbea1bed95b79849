#include "engine/capture/output/recording_folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "engine/symbols/kernel/kernel_copy.hpp"
#include "os/output_file.hpp"
#include "system/sysfs.hpp"

namespace perfhost::capture {
namespace {

namespace fs = std::filesystem;

fs::file_type type_at(const fs::path& path) {
  std::error_code absent;
  return fs::symlink_status(path, absent).type();
}

bool is_recording_part(const fs::path& folder, const std::string& name) {
  if (name != symbols::kernel_copy_in_recording) {
    return type_at(folder / name) == fs::file_type::regular &&
           (name == "data" ||
            (name.starts_with("data.") && name.find_first_not_of("0123456789", 5) == name.npos));
  }
  return std::ranges::all_of(kernel::names_in(folder / name), [](const std::string& each) {
    return each == "kcore" || each == "kallsyms" || each == "modules";
  });
}

// It may get removed, so it must hold nothing else.
bool is_recording_folder(const fs::path& path) {
  if (type_at(path) != fs::file_type::directory) return false;
  const auto data = kernel::open_regular_file(path / "data");
  std::string magic(8, '\0');
  return data && data.read(magic) == magic.size() && magic == "PERFILE2" &&
         std::ranges::all_of(kernel::names_in(path),
                             [&](const auto& name) { return is_recording_part(path, name); });
}

fs::path temporary_beside(const fs::path& path) {
  return fmt::format("{}.{}.tmp", path.native(), getpid());
}

}  // namespace

EarlierFolder::EarlierFolder(const fs::path& path) : path_(path), old_(path.native() + ".old") {
  const bool is_folder = path.has_filename() && is_recording_folder(path_);
  if (!is_folder && type_at(path_) != fs::file_type::regular) return;
  if (is_recording_folder(old_) || (is_folder && type_at(old_) == fs::file_type::regular)) {
    fs::rename(old_, temporary_beside(old_));
    oldest_ = temporary_beside(old_);
  }
  std::error_code stays;  // Then opening the new file says what is in the way.
  if (is_folder) fs::rename(path_, old_, stays);
  has_moved_ = is_folder && !stays;
}

EarlierFolder::~EarlierFolder() {
  std::error_code ignored;
  if (has_moved_ && type_at(path_) == fs::file_type::not_found) fs::rename(old_, path_, ignored);
  if (oldest_.empty()) return;
  if (type_at(old_) == fs::file_type::not_found) {
    fs::rename(oldest_, old_, ignored);
  } else {
    fs::remove_all(oldest_, ignored);
  }
}

void add_kernel_copy(const kernel::Machine& machine, const fs::path& path) {
  const kernel::HeldInterruptions interruptions;
  const auto folder = temporary_beside(path);
  kernel::make_output_folder(folder);
  try {
    kernel::make_output_folder(folder / symbols::kernel_copy_in_recording);
    symbols::copy_kernel(machine, folder / symbols::kernel_copy_in_recording);
    fs::rename(path, folder / "data");
  } catch (const std::runtime_error&) {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
    throw;
  }
  fs::rename(folder, path);
}

}  // namespace perfhost::capture

#include "event_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "perfdata/value_text.hpp"

namespace perfhost::script {
namespace {

// The name is the recording's word, so it must not lead to another folder or upset a terminal.
std::string safe_name(std::string name) {
  constexpr std::size_t longest = 128;
  name.resize(std::min(name.size(), longest));
  std::ranges::replace_if(
      name, [](char letter) { return letter == '/' || !perfdata::is_printable(letter); }, '_');
  return name;
}

}  // namespace

void EventFiles::open_new() {
  const auto& input = reader_.input();
  const bool has_path = input.modified.tv_sec != 0 && access(input.name.c_str(), F_OK) == 0;
  const auto& events = reader_.metadata().events;
  while (files_.size() < events.size()) {
    const auto stem = fmt::format("{}.{}", has_path ? input.name : "perf.data",
                                  safe_name(events[files_.size()].name));
    auto path = stem + ".dump";
    for (int copy = 2; !paths_.insert(path).second; ++copy) {
      path = fmt::format("{}.{}.dump", stem, copy);
    }
    // As private as a recording is.
    kernel::FileDescriptor descriptor(
        open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600));
    if (!descriptor) kernel::throw_errno("cannot create " + path);
    files_.push_back({std::move(path), std::move(descriptor)});
  }
}

LineBuffer& EventFiles::for_sample_of(std::uint32_t event) {
  if (event >= files_.size()) open_new();
  ++files_[event].samples;
  return files_[event].out;
}

void EventFiles::flush() {
  for (auto& file : files_) file.out.flush();
}

std::string EventFiles::summary() const {
  std::string text;
  for (const auto& file : files_) {
    text += fmt::format("[ perfhost script: Wrote {:.3f} MB {} ({} samples) ]\n",
                        static_cast<double>(file.descriptor.status().st_size) / (1 << 20),
                        file.path, file.samples);
  }
  return text;
}

}  // namespace perfhost::script

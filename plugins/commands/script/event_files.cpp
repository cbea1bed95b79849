#include "event_files.hpp"

#include <fmt/format.h>

#include "engine/dump/value_text.hpp"
#include "support/printable.hpp"

namespace perfhost::script {
namespace {

// The name is the recording's word, so it must not lead to another folder or upset a terminal.
std::string safe_name(std::string name) {
  constexpr std::size_t longest = 128;
  name.resize(std::min(name.size(), longest));
  std::ranges::replace_if(
      name, [](char letter) { return letter == '/' || !dump::is_printable(letter); }, '_');
  return name;
}

kernel::FolderEntry entry_of(const model::Description& input) {
  const bool has_path = !input.is_stream && access(input.name.c_str(), F_OK) == 0;
  return {has_path ? input.name : "perf.data", kernel::FolderEntry::LastLink::kept};
}

}  // namespace

// As private as a recording is.
EventFiles::File::File(kernel::FolderEntry entry)
    : output(std::move(entry), {.earlier = kernel::EarlierFile::displaced, .mode = 0600}) {}

EventFiles::EventFiles(const query::Recording& recording)
    : recording_(recording), recording_file_(entry_of(recording.description())) {
  open_new();
}

void EventFiles::open_new() {
  const auto& events = recording_.events();
  while (files_.size() < events.size()) {
    const auto stem =
        fmt::format("{}.{}", recording_file_.name(), safe_name(events[files_.size()].name));
    auto name = stem + ".dump";
    for (int copy = 2; !names_.insert(name).second; ++copy) {
      name = fmt::format("{}.{}.dump", stem, copy);
    }
    files_.emplace_back(recording_file_.beside(name));
  }
}

LineBuffer& EventFiles::for_sample_of(std::uint32_t event) {
  if (event >= files_.size()) open_new();
  ++files_[event].samples;
  return files_[event].out;
}

void EventFiles::flush() {
  for (auto& file : files_) file.out.flush();
  for (; published_ < files_.size(); ++published_) files_[published_].output.publish();
}

std::string EventFiles::summary() const {
  std::string text;
  for (const auto& file : files_) {
    text += fmt::format("[ perfhost script: Wrote {:.3f} MB {} ({} samples) ]\n",
                        static_cast<double>(file.output.descriptor().status().st_size) / (1 << 20),
                        printable(file.output.path()), file.samples);
  }
  return text;
}

}  // namespace perfhost::script

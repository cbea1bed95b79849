#include "engine/events/stale_probes.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <memory>

#include "perf/counter.hpp"
#include "support/text_scanner.hpp"
#include "system/sysfs.hpp"

namespace perfhost::events {
namespace {

constexpr std::string_view notes_folder = "/run/perfhost/probes";

// A line for each.
struct ProbeNote {
  std::string place;
  std::string inode;
  std::string change_time;
  std::uint64_t hash = 0;
  std::string command;
};

std::string note_path(const kernel::Probe& probe) {
  return fmt::format("{}/{}", notes_folder, probe.event());
}

std::string inode_of(const struct stat& status) {
  return fmt::format("{}:{}", status.st_dev, status.st_ino);
}

std::string change_time_of(const struct stat& status) {
  return fmt::format("{}.{:09}", status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::uint64_t hash_of(const kernel::FileDescriptor& file) {
  std::string buffer(256 << 10, '\0');
  std::uint64_t hash = 0;
  for (std::uint64_t done = 0;;) {
    const std::size_t count = file.read_at(buffer, done);
    if (count == 0) break;
    hash = 31 * hash + std::hash<std::string_view>()({buffer.data(), count});
    done += count;
  }
  return hash;
}

// The kernel pads an offset with zeros.
std::string place_of(const kernel::Probe& probe) {
  return fmt::format("{}:{:#x}", probe.path(), probe.offset());
}

ProbeNote read_note(const kernel::Probe& probe) {
  const auto text = kernel::text_of(note_path(probe));
  TextScanner lines(text);
  return {std::string(lines.line()), std::string(lines.line()), std::string(lines.line()),
          lines.number(), std::string(lines.rest())};
}

}  // namespace

// Without a note, a probe is checked as one of perf's is.
void note_probes(std::span<const kernel::Probe> probes, const std::string& command) {
  if (probes.empty() || probes.front().kind != kernel::ProbeKind::user) return;
  const auto file = kernel::open_regular_file(probes.front().path());
  std::error_code error;
  std::filesystem::create_directories(notes_folder, error);
  if (!file || error) return;
  const auto status = file.status();
  const std::uint64_t hash = hash_of(file);
  for (const auto& probe : probes) {
    std::ofstream(note_path(probe))
        << fmt::format("{}\n{}\n{}\n{}\n{}", place_of(probe), inode_of(status),
                       change_time_of(status), hash, command);
  }
}

void forget_probe(const kernel::Probe& probe) { unlink(note_path(probe).c_str()); }

StaleProbes::StaleProbes(const kernel::Tracefs& tracefs)
    : tracefs_(tracefs), probes_(kernel::read_probes(tracefs, kernel::ProbeKind::user)) {}

// The kernel does not say which inode a probe has. But if it is this one, a private mapping of the
// file gets the breakpoint while the event is open.
bool StaleProbes::is_in_file(const kernel::Probe& probe, const kernel::FileDescriptor& file,
                             bool otherwise) const {
  std::string stored(4, '\0');
  stored.resize(file.read_at(stored, probe.offset()));
  if (stored.empty()) return false;
  const std::uint64_t skipped = probe.offset() % static_cast<unsigned>(getpagesize());
  const std::size_t length = skipped + stored.size();
  void* start = mmap(nullptr, length, PROT_READ | PROT_EXEC, MAP_PRIVATE, file.get(),
                     static_cast<off_t>(probe.offset() - skipped));
  if (start == MAP_FAILED) return otherwise;
  const std::shared_ptr<void> mapping(start, [length](void* pages) { munmap(pages, length); });
  perf_event_attr attributes{.type = PERF_TYPE_TRACEPOINT, .size = sizeof(perf_event_attr)};
  attributes.config = tracefs_.id_of({probe.group, probe.name});
  attributes.disabled = attributes.exclude_kernel = 1;
  try {
    const kernel::Counter event(attributes, {.tid = gettid()});
    return std::string_view(static_cast<const char*>(start) + skipped, stored.size()) != stored;
  } catch (const std::system_error&) {
    return otherwise;
  }
}

std::string StaleProbes::problem_of(const kernel::Tracepoint& event) {
  auto probes = probes_;
  std::erase_if(probes, [&](const kernel::Probe& each) {
    return each.group != event.system || each.name != event.name;
  });
  if (probes.empty()) return {};
  const auto note = read_note(probes.front());
  const auto noted = std::ranges::find(probes, note.place, place_of);
  const bool has_note = noted != probes.end();
  const auto& probe = has_note ? *noted : probes.front();
  // A program that was moved or deleted keeps its probes, and no other runs in its name.
  const auto file = kernel::open_regular_file(probe.path());
  if (!file) return {};
  const auto status = file.status();
  const bool is_same_inode = has_note && inode_of(status) == note.inode;
  if (is_same_inode && change_time_of(status) == note.change_time) return {};
  if (is_same_inode) {
    if (!hashes_.contains(probe.path())) hashes_[probe.path()] = hash_of(file);
    if (hashes_[probe.path()] == note.hash) return {};
  } else if (is_in_file(probe, file, !has_note)) {
    return {};
  }
  return fmt::format(
      "{} has been replaced since the probe was added: {}", probe.path(),
      has_note ? "add it again with `" + note.command + "`"
               : "remove it with `perfhost probe -d " + probe.event() + "`, and add it again");
}

}  // namespace perfhost::events

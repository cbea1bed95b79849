#include "system/probe_events.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>

#include "os/file_descriptor.hpp"
#include "support/text_scanner.hpp"
#include "system/sysfs.hpp"

namespace perfhost::kernel {
namespace {

Probe parse_definition(ProbeKind kind, std::string_view text) {
  TextScanner line(text);
  TextScanner head(line.word());
  Probe probe{.kind = kind, .on_return = head.until(':').starts_with('r')};
  probe.group = head.until('/');
  probe.name = head.rest();
  probe.place = line.word();
  while (!line.rest().empty()) probe.arguments.emplace_back(line.word());
  return probe;
}

std::string path_for(const Tracefs& tracefs, ProbeKind kind) {
  return tracefs.root() + (kind == ProbeKind::user ? "/uprobe_events" : "/kprobe_events");
}

}  // namespace

std::vector<Probe> read_probes(const Tracefs& tracefs, ProbeKind kind) {
  std::vector<Probe> probes;
  const auto text = text_of(path_for(tracefs, kind));
  for (TextScanner lines(text); !lines.done();) {
    const auto line = lines.line();
    if (line.starts_with('p') || line.starts_with('r'))
      probes.push_back(parse_definition(kind, line));
  }
  return probes;
}

std::uint64_t Probe::offset() const {
  return TextScanner(std::string_view(place).substr(place.rfind(':') + 1)).number(16);
}

bool is_probe_word(std::string_view text) {
  // '#' starts a comment, and the kernel takes 0xa0 for a blank.
  return std::ranges::none_of(
      text, [](unsigned char byte) { return byte <= ' ' || byte == '#' || byte == 0xa0; });
}

std::string Probe::definition() const {
  std::string line;
  const auto append = [&](const std::string& word) {
    if (!is_probe_word(word)) {
      throw std::runtime_error("the kernel takes no blank or '#' inside '" + word + "'");
    }
    line.append(line.empty() ? "" : " ").append(word);
  };
  append((on_return ? "r" : "p") + (most_calls != 0 ? std::to_string(most_calls) : "") + ":" +
         group + "/" + name);
  append(place);
  std::ranges::for_each(arguments, append);
  return line;
}

ProbeEvents::ProbeEvents(const Machine& machine) : tracefs_(machine) {
  if (!tracefs_.problem().empty()) throw std::runtime_error(tracefs_.problem());
}

void ProbeEvents::require(ProbeKind kind) const {
  if (access(path_for(tracefs_, kind).c_str(), F_OK) == 0) return;
  throw std::runtime_error(
      kind == ProbeKind::user
          ? "this kernel has no uprobes: it was built without CONFIG_UPROBE_EVENTS"
          : "this kernel has no kprobes: it was built without CONFIG_KPROBE_EVENTS. To probe a "
            "program, name it with -x");
}

bool ProbeEvents::has_event(const std::string& group, const std::string& name) const {
  return !tracefs_.find(group, name).empty();
}

std::vector<Probe> ProbeEvents::list() const {
  std::vector<Probe> probes;
  for (const auto kind : {ProbeKind::kernel, ProbeKind::user}) {
    const auto path = path_for(tracefs_, kind);
    if (access(path.c_str(), R_OK) != 0 && errno != ENOENT) throw_errno("cannot read " + path);
    std::ranges::move(read_probes(tracefs_, kind), std::back_inserter(probes));
  }
  return probes;
}

// Gives errno, or 0.
int ProbeEvents::submit(ProbeKind kind, const std::string& line) const {
  // Never O_TRUNC, which removes every probe.
  const FileDescriptor file(
      open(path_for(tracefs_, kind).c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!file) throw_errno("only root may change probes: cannot write " + path_for(tracefs_, kind));
  const auto text = line + "\n";
  return write(file.get(), text.data(), text.size()) < 0 ? errno : 0;
}

// An entry is "[TIME] SOURCE: error: CAUSE", and then "  Command: LINE".
std::string ProbeEvents::logged_error(const std::string& line) const {
  constexpr std::string_view mark = "error: ";
  const auto log = text_of(tracefs_.root() + "/error_log");
  const auto end = log.rfind("\n  Command: " + line);
  const auto start = end != std::string::npos ? log.rfind(mark, end) : end;
  return start != std::string::npos ? log.substr(start, end - start).substr(mark.size()) : "";
}

void ProbeEvents::add(const Probe& probe) const {
  const auto line = probe.definition();
  const int error = submit(probe.kind, line);
  if (error == 0) return;
  const auto cause = logged_error(line);
  throw std::runtime_error("the kernel refused '" + line +
                           "': " + (cause.empty() ? std::strerror(error) : cause));
}

void ProbeEvents::remove(const Probe& probe) const {
  const int error = submit(probe.kind, "-:" + probe.group + "/" + probe.name);
  if (error == 0) return;
  throw std::runtime_error("cannot remove " + probe.event() + ": " +
                           (error == EBUSY ? "it is in use" : std::strerror(error)));
}

}  // namespace perfhost::kernel

#include "trial.hpp"

#include <unistd.h>

#include <perfhost/printer.hpp>
#include <sstream>

#include "engine/capture/open/event_forms.hpp"
#include "engine/capture/open/refusal.hpp"
#include "engine/events/event_parser.hpp"
#include "frontend/workflows/child_process.hpp"
#include "system/sysfs.hpp"
#include "workloads.hpp"

namespace perfhost::self_test {
namespace {

// The kernel answers EINVAL for a breakpoint that a CPU cannot have, but also for a wrong request.
bool is_machines_limit(int error, const perf_event_attr& attributes) {
  if (error == EINVAL) return attributes.type != PERF_TYPE_SOFTWARE;
  return capture::means_unsupported(error) || error == EACCES || error == EPERM ||
         error == ENOSYS || error == ENOSPC;
}

}  // namespace

Trial::Trial(const Host& host, std::filesystem::path folder, Settings settings)
    : catalog_(host, kernel::Machine::from_environment()),
      folder_(std::move(folder)),
      settings_(std::move(settings)) {}

void Trial::note(std::string_view text) const {
  if (!settings_.is_verbose) return;
  write_stdout(fmt::format("     {}\n", text));
  flush_stdout();
}

void Trial::expect(bool holds, const std::string& claim) const {
  if (!holds) throw Error("not true: " + claim);
  note(claim);
}

void Trial::expect_between(std::string_view what, std::uint64_t actual, std::uint64_t least,
                           std::uint64_t most) const {
  if (actual < least || actual > most)
    throw Error(fmt::format("{}: got {}, expected from {} to {}", what, actual, least, most));
  note(fmt::format("{}: {}", what, actual));
}

void Trial::compare(std::string_view what, const std::string& actual,
                    const std::string& expected) const {
  if (actual != expected)
    throw Error(fmt::format("{}: got {}, expected {}", what, actual, expected));
  note(fmt::format("{}: {}", what, actual));
}

events::EventRequest Trial::event(std::string_view name) {
  auto event = events::parse_events(catalog_, name).at(0);
  event.attributes.disabled = 1;
  event.attributes.read_format = kernel::reading_format;
  return event;
}

kernel::Counter Trial::open(const events::EventRequest& event, kernel::Site site,
                            const kernel::Counter* leader) const {
  try {
    auto taken = event;
    return capture::open_nearest_form(taken, site, leader);
  } catch (const std::system_error& refusal) {
    const int error = refusal.code().value();
    const auto cause = capture::explain_refusal(catalog_.machine(), event, site, error);
    if (is_machines_limit(error, event.attributes)) throw Skip(cause);
    throw Error(cause);
  }
}

Words Trial::run(const Words& arguments) const {
  note(fmt::format("$ perfhost {}", fmt::join(arguments, " ")));
  const int status = frontend::run_in_child([&] {
    if (std::freopen(path_of("output").c_str(), "w", stdout) == nullptr ||
        std::freopen(path_of("errors").c_str(), "w", stderr) == nullptr)
      kernel::throw_errno("cannot write to " + folder_.string());
    host().run(arguments);
    return 0;
  });
  if (status != 0) {
    throw Error(fmt::format("{} ended with status {}: {}", arguments.front(), status,
                            kernel::first_line_of(path_of("errors"))));
  }
  Words lines;
  std::istringstream output(kernel::text_of(path_of("output")));
  for (std::string line; std::getline(output, line);) lines.push_back(line);
  return lines;
}

Words Trial::workload(const std::string& name) {
  return {std::filesystem::read_symlink("/proc/self/exe"),
          "--plugin",
          plugin_path(),
          "test",
          "-w",
          name};
}

std::string Trial::measure(Words command, const std::string& workload_name) {
  open(event("page-faults:u"));
  auto path = path_of(workload_name);
  command.insert(command.end(), {"-e", "page-faults:u", "-o", path, "--"});
  for (auto& word : workload(workload_name)) command.push_back(std::move(word));
  run(command);
  return path;
}

}  // namespace perfhost::self_test

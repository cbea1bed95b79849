#include "recording.hpp"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

namespace perfhost::lock {
namespace {

// The end of a wait has the stack of its start.
constexpr const char* kernel_events = "lock:contention_begin,lock:contention_end/call-graph=no/";
constexpr const char* futex_events =
    "syscalls:sys_enter_futex,syscalls:sys_exit_futex/call-graph=no/";

// The kernel's locks have had their tracepoints since Linux 5.19.
bool can_record(const Host& host, const char* events) try {
  host.run_command({"record", {{"dry-run"}, {"quiet"}, {"event", events}}, {}, {"true"}});
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace

CommandCall record_call(const Host& host, const Sides& sides) {
  sides.check();
  CommandCall call{"record", {{"call-graph", "auto"}}};
  if (sides.only_kernel || (!sides.only_user && can_record(host, kernel_events)))
    call.options.push_back({"event", kernel_events});
  if (!sides.only_kernel) {
    call.options.push_back({"event", futex_events});
    call.options.push_back({"data"});  // For the mappings that hold variables.
  }
  return call;
}

ScratchFolder::ScratchFolder(const std::string& path_start) : path_(path_start + ".XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), "cannot write beside " + path_start);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace perfhost::lock

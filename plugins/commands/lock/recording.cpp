#include "recording.hpp"

#include <linux/capability.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

namespace perfhost::lock {
namespace {

constexpr const char* kernel_events = "lock:contention_begin,lock:contention_end";
constexpr const char* futex_events =
    "syscalls:sys_enter_futex,syscalls:sys_exit_futex/call-graph=no/";

// The kernel's locks have had their tracepoints since Linux 5.19.
bool can_record(const Host& host, const char* events) try {
  host.run_command({"record", {{"dry-run"}, {"quiet"}, {"event", events}}, {}, {"true"}});
  return true;
} catch (const Error&) {
  return false;
}

// A hot lock makes a stack copy every few microseconds, while its waiters keep the recorder from a
// CPU. `record` does not shrink a size that it is given, so only root gets one.
void enlarge_buffers(CommandCall& call) {
  if (geteuid() != 0 || prctl(PR_CAPBSET_READ, CAP_IPC_LOCK) != 1) return;
  constexpr long mebibytes_in_all = 512;
  const long each = std::clamp(mebibytes_in_all / sysconf(_SC_NPROCESSORS_ONLN), 4L, 32L);
  call.options.push_back({"mmap-pages", std::to_string(each) + "M"});
}

}  // namespace

CommandCall record_call(const Host& host, const Sides& sides, Readers readers) {
  sides.check();
  CommandCall call{"record", {{"call-graph", "auto"}}};
  enlarge_buffers(call);
  if (sides.only_kernel || (!sides.only_user && can_record(host, kernel_events))) {
    const std::string last_terms = readers == Readers::perf_too ? "" : "/call-graph=no/";
    call.options.push_back({"event", kernel_events + last_terms});
  }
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

#include "live.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <future>

#include "engine/base/executor.hpp"
#include "support/text_scanner.hpp"
#include "system/sysfs.hpp"

namespace perfhost::trace {
namespace {

struct Pipe {
  kernel::FileDescriptor out;
  kernel::FileDescriptor in;

  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) kernel::throw_errno("pipe");
    out = kernel::FileDescriptor(ends[0]);
    in = kernel::FileDescriptor(ends[1]);
  }
};

}  // namespace

int record_live(capture::RecordRequest request, const Invocation& invocation,
                const std::function<void(perfdata::Input)>& read) {
  Pipe data;
  const Pipe control;
  // A burst waits here while it is printed. Only root may have the larger size.
  if (fcntl(data.in.get(), F_SETPIPE_SZ, 64 << 20) < 0) fcntl(data.in.get(), F_SETPIPE_SZ, 1 << 20);
  request.files.path = fmt::format("/proc/self/fd/{}", data.in.get());
  request.control = fmt::format("fd:{}", control.out.get());
  const auto stop = [&] {
    control.in.write("stop\n");
    std::vector<char> ignored(1 << 16);
    while (data.out.read_some(ignored) != 0) {
      // The recorder has yet to write its last round.
    }
  };
  // Signals are for the recorder, which waits for them on this thread.
  std::packaged_task<void()> reader([&] {
    try {
      read({.name = "the trace",
            .file = kernel::FileDescriptor(fcntl(data.out.get(), F_DUPFD_CLOEXEC, 0))});
    } catch (...) {
      stop();
      throw;
    }
    stop();
  });
  auto reading = reader.get_future();
  const auto thread = start_thread([&](const std::stop_token&) { reader(); });
  // Declared last, so that the reader sees the end of its input before it is waited for.
  auto writing = std::move(data.in);
  const auto result = capture::record(kernel::Machine::from_environment(), request, invocation);
  writing = {};
  reading.get();
  return result.exit_status;
}

Descriptors open_descriptors(const std::vector<int>& pids) {
  const auto machine = kernel::Machine::from_environment();
  Descriptors descriptors;
  for (const int pid : pids) {
    const std::filesystem::path folder = fmt::format("{}/{}/fd", machine.proc_root, pid);
    for (const auto& number : kernel::names_in(folder)) {
      std::error_code closed;
      const auto name = std::filesystem::read_symlink(folder / number, closed);
      if (!closed) descriptors.set(pid, parse_number<int>(number), {.text = name});
    }
  }
  return descriptors;
}

std::vector<int> own_processes(bool to_terminal) {
  const auto machine = kernel::Machine::from_environment();
  std::vector<int> pids = {getpid()};
  for (int pid = getppid(); to_terminal && pid > 1;) {
    pids.push_back(pid);
    const auto status = kernel::text_of(fmt::format("{}/{}/status", machine.proc_root, pid));
    pid = static_cast<int>(TextScanner(find_field(status, "PPid")).number());
  }
  return pids;
}

}  // namespace perfhost::trace

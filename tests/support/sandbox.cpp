#include "support/sandbox.hpp"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

#include "support/sanitizers.hpp"

namespace perfhost::test {

Lines content_lines(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    std::istringstream words(line);
    std::string folded;
    for (std::string word; words >> word;) folded += (folded.empty() ? "" : " ") + word;
    if (!folded.empty() && folded.front() != '#') lines.push_back(folded);
  }
  return lines;
}

bool part_needs(bool is_there, const std::string& reason) {
  if (!is_there) [&] { GTEST_SKIP() << reason; }();
  return is_there;
}

Sandbox::Sandbox() {
  std::string pattern = std::filesystem::temp_directory_path() / "perfhost-test-XXXXXX";
  folder = mkdtemp(pattern.data());
  skip_if_sanitizers_interfere();
}

Sandbox::~Sandbox() { std::filesystem::remove_all(folder); }

Outcome Sandbox::run(const std::string& command) const {
  write(".command", "export BUILD='" BUILD_FOLDER "' SOURCE='" SOURCE_FOLDER
                    "' HOME=$PWD DEBUGINFOD_URLS=\n"
                    "export PATH=$BUILD/bin:$BUILD/tests/programs:$PATH\n"
                    "unset XDG_DATA_HOME PERFHOST_PLUGIN_PATH PERF_CPUID; export LC_ALL=C.UTF-8\n"
                    "unset PERF_CONFIG PERF_CONFIG_NOGLOBAL PERF_BUILDID_DIR SUDO_UID\n"
                    "export PERF_CONFIG_NOSYSTEM=1 PERFHOST_SYSTEM_CONFIG=$PWD/etc/perfconfig\n"
                    "set -o pipefail\n" +
                        sanitizer_environment() + command);
  const auto line = "cd '" + folder.string() + "' && bash .command </dev/null >.out 2>.err";
  const int status = std::system(line.c_str());
  return {WEXITSTATUS(status), read(".out"), read(".err")};
}

std::string Sandbox::output_of(const std::string& command) const {
  const auto outcome = run(command);
  EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.err;
  return outcome.out;
}

void Sandbox::expect_failure(const std::string& command, const std::string& message) const {
  const auto outcome = run(command);
  EXPECT_NE(outcome.status, 0) << command;
  EXPECT_THAT(outcome.err, HasSubstr(message)) << command;
}

Counts Sandbox::samples_by(const std::string& keys, const std::string& options,
                           const std::string& tool) const {
  Counts counts;
  // With --no-group, perf crashes on some pipes.
  const bool may_crash = tool == "perf" && options.starts_with("-i - ");
  const auto command = tool + " report -f --stdio --no-children -g none -t '|' --no-branch-stack " +
                       (may_crash ? "" : "--no-group ") + "--itrace=e -F sample," + keys + " -s " +
                       keys + " " + options;
  for (const auto& line : lines_of(command + " | sed 's/ *| */|/g'")) {
    counts[line.substr(line.find('|') + 1)] += std::stol(line);
  }
  return counts;
}

void Sandbox::write(const std::string& name, const std::string& bytes) const {
  std::filesystem::create_directories((folder / name).parent_path());
  std::ofstream(folder / name, std::ios::binary) << bytes;
}

std::string Sandbox::read(const std::string& name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(folder / name, std::ios::binary).rdbuf();
  return bytes.str();
}

void LiveSandbox::SetUp() {
  perf_event_attr attributes{.type = PERF_TYPE_SOFTWARE, .size = sizeof(attributes)};
  attributes.exclude_kernel = 1;
  const long descriptor = syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
  if (descriptor < 0) GTEST_SKIP() << "perf_event_open: " << std::strerror(errno);
  close(static_cast<int>(descriptor));
}

std::string LiveSandbox::as_ordinary_user() const {
  const std::string prefix = "setpriv --reuid 65534 --regid 65534 --clear-groups ";
  return run("chmod 777 . && " + prefix + "perfhost stat -e faults:u true").status == 0 ? prefix
                                                                                        : "";
}

std::string LiveSandbox::with_tracefs() const {
  const std::string prefix =
      "unshare -m sh -c 'test -d /sys/kernel/tracing/events || "
      "mount -t tracefs nodev /sys/kernel/tracing && exec \"$@\"' - ";
  return run(prefix + "test -d /sys/kernel/tracing/events/syscalls").status == 0 ? prefix : "";
}

}  // namespace perfhost::test

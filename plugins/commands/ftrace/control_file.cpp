#include "control_file.hpp"

#include <fcntl.h>

#include <array>
#include <system_error>

#include "os/file_descriptor.hpp"
#include "support/text_scanner.hpp"

namespace perfhost::ftrace {
namespace {

kernel::FileDescriptor open_control(const std::string& path, int flags) {
  kernel::FileDescriptor file(open(path.c_str(), flags | O_CLOEXEC));
  if (!file) kernel::throw_errno("cannot open " + path);
  return file;
}

void write_control(const std::string& path, int flags, const std::string& value) {
  const auto file = open_control(path, O_WRONLY | flags);
  try {
    // Without the newline, a list would take its last item on close, which reports no error.
    if (!value.empty()) file.write(value + "\n");
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot write '" + value + "' to " + path);
  }
}

}  // namespace

std::string setting_in(std::string_view content) {
  std::string value;
  for (TextScanner lines(content); !lines.done();) {
    auto line = lines.line();
    if (line.empty() || line.starts_with('#') || line == "no pid") continue;
    // A buffer that was never used is "7 (expanded: 1408)".
    constexpr std::string_view mark = "(expanded: ";
    if (const auto start = line.find(mark); start != std::string_view::npos)
      line = TextScanner(line.substr(start + mark.size())).until(')');
    value.append(value.empty() ? "" : " ").append(line);
  }
  return value;
}

std::string read_setting(const std::string& path) {
  std::array<char, 4096> start{};  // Enough for a setting, and to see that a list is not empty.
  return setting_in({start.data(), open_control(path, O_RDONLY).read(start)});
}

void write_setting(const std::string& path, const std::string& value) {
  write_control(path, O_TRUNC, value);
}

void extend_setting(const std::string& path, const std::string& item) {
  write_control(path, O_APPEND, item);
}

}  // namespace perfhost::ftrace

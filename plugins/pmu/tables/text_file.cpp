#include "text_file.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cerrno>
#include <fstream>
#include <nlohmann/json.hpp>
#include <perfhost/plugin.hpp>

namespace perfhost::pmu_tables {
namespace {

// The largest model in Linux 6.12 has 2.6 MiB.
constexpr std::uintmax_t limit_in_mebibytes = 32;

std::string read_text(const std::filesystem::path& file) {
  const auto size = size_of(file);
  check_size(file, size);
  std::string text(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text))) {
    throw Error(fmt::format("{}: {}", file.string(), std::strerror(errno)));
  }
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw Error(fmt::format("{}: the file is in UTF-16. Save it as UTF-8", file.string()));
  }
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  return text;
}

}  // namespace

void check_size(const std::filesystem::path& path, std::uintmax_t bytes) {
  if (bytes <= limit_in_mebibytes << 20) return;
  throw Error(fmt::format("{}: {} bytes are more than the limit of {} MiB", path.string(), bytes,
                          limit_in_mebibytes));
}

std::uintmax_t size_of(const std::filesystem::path& file) {
  std::error_code error;
  const auto size = std::filesystem::file_size(file, error);
  if (error) throw Error(fmt::format("{}: {}", file.string(), error.message()));
  return size;
}

std::vector<std::string> read_lines(const std::filesystem::path& file) {
  std::vector<std::string> lines;
  boost::split(lines, boost::replace_all_copy(read_text(file), "\r\n", "\n"),
               boost::is_any_of("\r\n"));
  return lines;
}

nlohmann::json read_json(const std::filesystem::path& file) {
  try {
    return nlohmann::json::parse(read_text(file));
  } catch (const nlohmann::json::exception& error) {
    // The message starts with the exception's id in brackets, and may quote a whole token.
    const std::string_view message = error.what();
    throw Error(fmt::format("{}: {:.300}", file.string(), message.substr(message.find("] ") + 2)));
  }
}

}  // namespace perfhost::pmu_tables

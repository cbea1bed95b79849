#include "perfconfig/files.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <stdexcept>

#include "os/trusted_paths.hpp"
#include "perfconfig/syntax.hpp"

namespace perfhost::perfconfig {
namespace {

constexpr std::size_t most_wrong_lines_shown = 10;

bool is_switched_on(const char* variable) {
  const auto word = lower_case(environment(variable));
  return !word.empty() && word != "0" && word != "false" && word != "no" && word != "off";
}

void add_file(const File& file, Contents& contents) {
  auto document = parse(file.read());
  for (auto& assignment : document.assignments) {
    if (assignment.is_wrong) continue;
    contents.entries.push_back({std::move(assignment.name), std::move(assignment.value),
                                fmt::format("{}:{}", file.path, assignment.line)});
  }
  const auto& wrong = document.wrong_lines;
  for (std::size_t index = 0; index < wrong.size(); ++index) {
    if (index == most_wrong_lines_shown) {
      contents.problems.push_back(
          fmt::format("{}: {} more lines are wrong", file.path, wrong.size() - index));
      break;
    }
    contents.problems.push_back(fmt::format("{}:{}: {}, so the line is ignored", file.path,
                                            wrong[index].line, wrong[index].problem));
  }
}

}  // namespace

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

File File::system() {
  const auto path = environment("PERFHOST_SYSTEM_CONFIG");
  return {Kind::system, path.empty() ? "/etc/perfconfig" : path};
}

File File::user() {
  const auto home = environment("HOME");
  return {Kind::user, home.empty() ? "" : home + "/.perfconfig"};
}

std::string File::read() const {
  const auto refusal = [&](std::string_view cause) {
    return std::runtime_error(fmt::format("cannot use {}: {}", path, cause));
  };
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    // A home that this user cannot enter is someone else's, as after setpriv or su.
    if (errno == ENOENT || (kind == Kind::user && (errno == EACCES || errno == ENOTDIR))) return {};
    throw refusal(std::strerror(errno));
  }
  if (S_ISCHR(status.st_mode)) return {};  // PERF_CONFIG=/dev/null turns all settings off.
  if (!S_ISREG(status.st_mode)) throw refusal("it is not a regular file");
  if (kind == Kind::user && status.st_uid != 0 && status.st_uid != geteuid()) {
    throw refusal("it is owned by neither you nor root");
  }
  using Choice = kernel::TrustCheck::Choice;
  const auto objection =
      kernel::TrustCheck().objection_to(path, kind == Kind::named ? Choice::named : Choice::found);
  if (!objection.empty()) throw refusal(objection);
  if (static_cast<std::size_t>(status.st_size) > size_limit) throw refusal("it is over 1 MiB");
  std::string text(static_cast<std::size_t>(status.st_size), '\0');
  if (!std::ifstream(path, std::ios::binary).read(text.data(), status.st_size)) {
    throw refusal(std::strerror(errno));
  }
  if (text.find('\0') != std::string::npos) throw refusal("it is not UTF-8 text");
  return text;
}

std::vector<File> files_in_effect() {
  if (auto path = environment("PERF_CONFIG"); !path.empty()) {
    return {{File::Kind::named, std::move(path)}};
  }
  std::vector<File> files;
  if (!is_switched_on("PERF_CONFIG_NOSYSTEM")) files.push_back(File::system());
  if (!is_switched_on("PERF_CONFIG_NOGLOBAL")) files.push_back(File::user());
  return files;
}

Contents load(const std::vector<File>& files) {
  Contents contents;
  for (const auto& file : files) {
    if (file.kind == File::Kind::named && access(file.path.c_str(), F_OK) != 0 && errno == ENOENT) {
      contents.problems.push_back("PERF_CONFIG names " + file.path + ", which does not exist");
    }
    try {
      add_file(file, contents);
    } catch (const std::runtime_error& error) {
      contents.problems.emplace_back(error.what());
    }
  }
  return contents;
}

}  // namespace perfhost::perfconfig

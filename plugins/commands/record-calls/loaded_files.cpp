#include "loaded_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "engine/symbols/demangle.hpp"
#include "engine/symbols/elf/loaded_image.hpp"
#include "frontend/workflows/child_process.hpp"
#include "support/text_scanner.hpp"
#include "system/processes.hpp"
#include "system/sysfs.hpp"

namespace perfhost::calls {
namespace {

std::string path_of_descriptor(int descriptor) {
  return fmt::format("/proc/{}/fd/{}", getpid(), descriptor);
}

std::string find_on_path(const std::string& command) {
  if (command.find('/') != std::string::npos && access(command.c_str(), F_OK) == 0) return command;
  const char* path = std::getenv("PATH");
  for (TextScanner folders(path != nullptr ? path : "/bin:/usr/bin"); !folders.done();) {
    const auto folder = folders.until(':');
    auto candidate = fmt::format("{}/{}", folder.empty() ? "." : folder, command);
    if (access(candidate.c_str(), X_OK) == 0 && kernel::open_regular_file(candidate))
      return candidate;
  }
  constexpr int not_found = 127;
  throw Error("cannot run '" + command + "': no such command", not_found);
}

// Of any other file, itself.
std::string interpreter_of(const std::string& path) {
  std::string start(256, '\0');
  if (const auto file = kernel::open_regular_file(path)) start.resize(file.read_at(start, 0));
  if (!start.starts_with("#!")) return path;
  TextScanner line(TextScanner(std::string_view(start).substr(2)).line());
  auto word = line.word();
  if (word.ends_with("/env")) {
    do word = line.word();
    while (word.starts_with('-') || word.find('=') != std::string_view::npos);
  }
  return find_on_path(std::string(word));
}

// Only the program's loader knows all the rules. Asked to list, it runs none of their code.
std::string ask_loader(const std::string& program) {
  const auto file = symbols::ElfFile::open(program);
  if (!file) return {};
  const auto name = symbols::LoadedImage(*file).segment(PT_INTERP).bytes;
  const std::string loader(name.substr(0, name.find('\0')));
  const kernel::FileDescriptor list(memfd_create("libraries", MFD_CLOEXEC));
  if (loader.empty() || !list) return {};
  const std::string whole_path = std::filesystem::canonical(program);
  frontend::run_in_child([&] {
    dup2(list.get(), STDOUT_FILENO);
    execl(loader.c_str(), loader.c_str(), "--list", whole_path.c_str(), nullptr);
    return 1;
  });
  return kernel::text_of(path_of_descriptor(list.get()));
}

}  // namespace

std::vector<std::string> files_of_processes(const kernel::Machine& machine,
                                            std::span<const int> pids) {
  std::vector<std::string> paths;
  std::set<std::pair<dev_t, ino_t>> seen;
  const auto add = [&](const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return false;
    if (seen.emplace(status.st_dev, status.st_ino).second) paths.push_back(path);
    return true;
  };
  for (const int pid : pids) add(kernel::link_to_program(machine, pid));
  for (const int pid : pids) {
    kernel::for_each_mapping(machine, pid, pid, [&](const kernel::MappingRecord& mapping) {
      if ((mapping.protection & PROT_EXEC) == 0 || !mapping.path.starts_with('/')) return;
      if (std::ranges::none_of(kernel::links_to(machine, mapping), add))
        add(kernel::root_of(machine, pid) + std::string(mapping.path));
    });
  }
  return paths;
}

// A line is "\tNAME => PATH (ADDRESS)", or "\tPATH (ADDRESS)".
std::vector<std::string> files_of_command(const std::string& command) {
  constexpr int most_nested_scripts = 4;  // As the kernel allows.
  std::vector paths = {find_on_path(command)};
  for (int depth = 0; depth < most_nested_scripts; ++depth)
    paths.front() = interpreter_of(paths.front());
  const auto list = ask_loader(paths.front());
  for (TextScanner lines(list); !lines.done();) {
    auto line = lines.line();
    line = line.substr(0, line.rfind(" (0x"));
    if (const auto arrow = line.find(" => "); arrow != std::string_view::npos)
      line.remove_prefix(arrow + 4);
    if (line.starts_with('\t')) line.remove_prefix(1);
    if (line.find('/') != std::string_view::npos) paths.emplace_back(line);
  }
  return paths;
}

std::string LoadedFile::path_for_probes() const { return path_of_descriptor(descriptor.get()); }

LoadedFiles::LoadedFiles(const Host& host, std::vector<std::string> paths)
    : origin_{.here = kernel::Machine::from_environment()},
      demangle_([demangler = std::make_shared<symbols::Demangler>(host)](std::string_view name) {
        return demangler->demangle(name);
      }),
      paths_(std::move(paths)) {
  if (const auto folder = host.setting("buildid.dir")) origin_.paths.cache_folder = folder->value;
}

LoadedFile* LoadedFiles::at(std::size_t index) {
  while (index >= files_.size() && tried_ < paths_.size()) {
    auto descriptor = kernel::open_regular_file(paths_[tried_++]);
    if (!descriptor || !symbols::ElfFile::open(descriptor)) continue;
    auto program = probes::Program::open(path_of_descriptor(descriptor.get()), origin_, demangle_);
    files_.push_back({std::move(descriptor), std::move(program)});
  }
  return index < files_.size() ? &files_[index] : nullptr;
}

}  // namespace perfhost::calls

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>
#include <ranges>

#include "engine/rewrite/inventory.hpp"
#include "engine/symbols/kernel/kernel_copy.hpp"
#include "engine/symbols/origin.hpp"
#include "engine/symbols/store/build_id_cache.hpp"
#include "engine/symbols/store/debug_downloads.hpp"
#include "kernel_copies.hpp"
#include "os/folder_entry.hpp"
#include "support/printable.hpp"
#include "system/processes.hpp"

namespace perfhost {
namespace {

using cache::BuildIdCache;
using Paths = std::vector<std::string>;

// Links are followed within that process's root, so that none leads to a file of ours.
cache::Source open_in_namespace(const kernel::Machine& machine, int pid, const std::string& path) {
  if (!path.starts_with('/')) throw std::runtime_error("with --target-ns, a path starts with /");
  const auto root_path = kernel::root_of(machine, pid);
  const kernel::FileDescriptor root(open(root_path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!root) kernel::throw_errno(fmt::format("process {}", pid));
  const open_how how{.flags = O_PATH | O_CLOEXEC,
                     .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
  const kernel::FileDescriptor file(
      static_cast<int>(syscall(SYS_openat2, root.get(), path.c_str(), &how, sizeof(how))));
  if (!file) kernel::throw_errno(fmt::format("in process {}", pid));
  return cache::Source::open_held(path, kernel::path_of_descriptor(file));
}

class CacheCommand {
 public:
  static constexpr auto examples =
      "perfhost buildid-cache --add ./server\n"
      "perfhost buildid-cache --list";

  void declare(Options& options) {
    const auto files = [&](std::string_view names, Paths& paths, std::string help) {
      options.on_value(names, "FILE[,...]", std::move(help), [&paths](std::string_view list) {
        const std::size_t before = paths.size();
        for (const auto item : std::views::split(list, ',')) {
          if (!item.empty()) paths.emplace_back(item.begin(), item.end());
        }
        if (paths.size() == before) throw UsageError("expected a file");
      });
    };
    files("add,a", added_, "Copy these into the cache; [kernel.kallsyms] is the running kernel");
    files("update,u", updated_, "Copy these in place of what the cache has for their build ids");
    files("remove,r", removed_, "Remove the builds that these files are now");
    files("purge,p", purged_, "Remove every build that was cached from these paths");
    options.flag("purge-all,P", purges_all_, "Remove everything");
    files("kcore,k", cores_,
          "Copy the kernel's code and symbols from /proc/kcore, or a copy of it");
    options.value("target-ns", process_, "PID", "Find the files as this process sees them");
    options.custom(
        "debuginfod", PERFHOST_VALUE_ATTACHED, "URLS",
        "Add the debug files of the files too, from these servers\n(default: DEBUGINFOD_URLS)",
        [this](const Options::Use& use) {
          servers_ = use.value.value_or("");
          if (use.negated) servers_.reset();
        });
    files("missing,M", recordings_, "Show what these recordings need and the cache lacks");
    options.flag("list,l", lists_, "Show what the cache holds");
    options.flag("force,f", force_, "Read a recording that another user owns");
    options.flag("verbose,v", verbose_, "Show each change");
  }

  int run(const Invocation& invocation) {
    if (added_.empty() && updated_.empty() && removed_.empty() && purged_.empty() &&
        recordings_.empty() && cores_.empty() && !purges_all_ && !lists_) {
      throw UsageError("say what to do, such as --list or --add FILE");
    }
    const auto cache = BuildIdCache::of(invocation.host);
    if (!cache) throw Error("there is no cache: set HOME, buildid.dir or --buildid-dir");
    if (servers_) cache::check_debug_servers(*servers_);
    change(*cache);
    if (servers_)
      std::ranges::move(download_debug_files(invocation.host, *cache, copied_, *servers_),
                        std::back_inserter(failures_));
    for_each(recordings_, "read",
             [&](const auto& path) { print_missing(invocation.host, *cache, path); });
    if (lists_) {
      for (const auto& entry : cache->entries()) print("", entry);
      for (const auto& entry : list_kernel_copies(*cache)) print("", entry);
    }
    if (!failures_.empty())
      throw Error(fmt::to_string(fmt::join(failures_, "\nperfhost buildid-cache: ")));
    return 0;
  }

 private:
  // One file that fails does not keep the others from their turn.
  void for_each(const Paths& paths, std::string_view verb, auto action) {
    for (const auto& path : paths) {
      try {
        action(path);
      } catch (const std::runtime_error& error) {
        failures_.push_back(fmt::format("cannot {} {}: {}", verb, path, error.what()));
      }
    }
  }

  // Removals come first, so that `--purge FILE --add FILE` leaves just the present build.
  void change(const BuildIdCache& cache) {
    const auto machine = kernel::Machine::from_environment();
    const auto report = [&](std::string_view verb, const std::vector<cache::Entry>& entries) {
      for (const auto& entry : entries) {
        if (verbose_) print(verb, entry);
      }
    };
    const auto open = [&](const std::string& path) {
      return process_ && !path.starts_with('[') ? open_in_namespace(machine, *process_, path)
                                                : cache::Source::open(machine, path);
    };
    const auto copy = [&](const std::string& path, cache::Method method) {
      const auto source = open(path);
      if (source.role == "elf") copied_.push_back({source.path, source.build_id});
      return cache.add(source, method);
    };
    if (purges_all_) {
      report("Removed ", cache.purge_all());
      report("Removed ", purge_kernel_copies(cache));
    }
    for_each(purged_, "purge", [&](const auto& path) {
      report("Removed ", path == symbols::kernel_copies_in_cache ? purge_kernel_copies(cache)
                                                                 : cache.purge(path));
    });
    for_each(cores_, "add",
             [&](const auto& path) { report("Added ", {add_kernel_copy(cache, path)}); });
    for_each(removed_, "remove",
             [&](const auto& path) { report("Removed ", {cache.remove(open(path).build_id)}); });
    for_each(added_, "add",
             [&](const auto& path) { report("Added ", {copy(path, cache::Method::copy)}); });
    for_each(updated_, "update",
             [&](const auto& path) { report("Updated ", {copy(path, cache::Method::replace)}); });
  }

  void print_missing(const Host& host, const BuildIdCache& cache, const std::string& path) const {
    for (const auto& file : rewrite::list_files(host, perfdata::Input::open(path, force_),
                                                rewrite::Scope::on_stacks)) {
      if (!file.bytes.empty() && !cache.has(file.bytes)) {
        print("", {symbols::to_hex(file.bytes), file.path});
      }
    }
  }

  static void print(std::string_view verb, const cache::Entry& entry) {
    write_stdout(fmt::format("{}{} {}\n", verb, printable(entry.id), printable(entry.path)));
  }

  Paths added_;
  Paths updated_;
  Paths removed_;
  Paths purged_;
  Paths recordings_;
  Paths cores_;
  std::optional<int> process_;
  std::optional<std::string> servers_;
  std::vector<symbols::RecordedFile> copied_;
  bool purges_all_ = false;
  bool lists_ = false;
  bool force_ = false;
  bool verbose_ = false;
  std::vector<std::string> failures_;
};

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::command<perfhost::CacheCommand>(
    "buildid-cache", "Manage the copies of programs that keep old recordings readable"))

#include "trace_buffer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <perfhost/options.hpp>
#include <random>

#include "control_file.hpp"
#include "support/text_scanner.hpp"
#include "system/sysfs.hpp"

namespace perfhost::ftrace {
namespace {

bool offers(const std::string& folder, const std::string& tracer) {
  return std::ranges::count(split_list(kernel::first_line_of(folder + "/available_tracers")),
                            tracer) != 0;
}

[[noreturn]] void refuse_sharing(const std::string& sign) {
  throw Error("this would disturb another user of tracefs: " + sign);
}

// After what an earlier run left has been undone.
kernel::FileDescriptor open_recovered(const std::string& root) {
  Journal::recover(root);
  kernel::FileDescriptor folder(open(root.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder) kernel::throw_errno("cannot open " + root);
  return folder;
}

bool has_entries(const std::string& root) {
  return std::ranges::any_of(kernel::names_in(root + "/per_cpu"), [&](const std::string& cpu) {
    const auto statistics = kernel::text_of(fmt::format("{}/per_cpu/{}/stats", root, cpu));
    return TextScanner(find_field(statistics, "entries")).number() != 0;
  });
}

bool is_unexpanded(const std::string& folder) {
  return kernel::first_line_of(folder + "/buffer_size_kb").find("expanded") != std::string::npos;
}

// A buffer gets its size on first use. Older kernels note that once for all buffers, so the use of
// an instance would leave the top-level one a few pages long for good.
void expand_with_instance(const std::string& root, const std::string& instance) {
  if (!is_unexpanded(instance) || !is_unexpanded(root)) return;
  const auto path = root + "/buffer_size_kb";
  write_setting(path, read_setting(path));
}

}  // namespace

void require_tracer(const std::string& root, const std::string& tracer) {
  if (!offers(root, "function"))
    throw Error("this kernel has no ftrace: it was built without CONFIG_FUNCTION_TRACER");
  if (access((root + "/current_tracer").c_str(), W_OK) != 0)
    kernel::throw_errno("only root may use ftrace: cannot write to " + root);
  if (!kernel::FileDescriptor(open((root + "/set_ftrace_pid").c_str(), O_RDONLY | O_CLOEXEC)))
    kernel::throw_errno("this kernel is locked down, or has turned ftrace off");
  if (!offers(root, tracer)) {
    throw Error(
        "this kernel was built without CONFIG_FUNCTION_GRAPH_TRACER: only 'ftrace -t function' "
        "works");
  }
}

TraceBuffer::TraceBuffer(std::string root, std::string tracer)
    : root_(std::move(root)),
      tracer_(std::move(tracer)),
      lock_(open_recovered(root_)),
      journal_(root_),
      guardian_(journal_) {
  lock(LOCK_SH);
  if (!make_instance()) claim_top_level();
}

// Before Linux 6.10, an instance has no function_graph.
bool TraceBuffer::make_instance() {
  const auto name = fmt::format("instances/perfhost-{}-{:x}", getpid(), std::random_device()());
  const auto path = root_ + "/" + name;
  journal_.note_instance(name);
  if (mkdir(path.c_str(), 0700) != 0) return false;
  if (offers(path, tracer_)) {
    folder_ = name + "/";
    expand_with_instance(root_, path);
  } else {
    rmdir(path.c_str());
  }
  return !folder_.empty();
}

void TraceBuffer::lock(int kind) const {
  if (flock(lock_.get(), kind | LOCK_NB) != 0)
    refuse_sharing("another 'perfhost ftrace' is running");
}

void TraceBuffer::claim_top_level() {
  lock(LOCK_EX);
  for (const auto& [name, idle] : {std::pair("current_tracer", "nop"), {"set_event", ""}}) {
    if (const auto value = read_setting(path_of(name)); value != idle)
      refuse_sharing(fmt::format("{} has {}", path_of(name), TextScanner(value).word()));
  }
  // A change of the tracer would erase them.
  if (has_entries(root_))
    refuse_sharing(fmt::format("{0}/trace has entries. 'echo >{0}/trace' discards them", root_));
  journal_.note_tracer(tracer_);
}

void TraceBuffer::claim_kernel_settings() {
  lock(LOCK_EX);
  std::vector<std::string> folders = {""};
  for (const auto& name : kernel::names_in(root_ + "/instances"))
    folders.push_back("instances/" + name + "/");
  for (const auto& folder : folders) {
    const auto path = root_ + "/" + folder + "current_tracer";
    const auto tracer = kernel::first_line_of(path);
    if (folder != folder_ && !tracer.empty() && tracer != "nop" && tracer != "blk")
      refuse_sharing(fmt::format("{} has {}", path, tracer));
  }
}

// The tracers' options are in every buffer's folder, but before Linux 6.19 they are shared.
std::string TraceBuffer::name_of(const std::string& name, Scope scope) const {
  const bool is_here =
      scope == Scope::buffer ||
      (name.starts_with("options/") && access((root_ + "/" + folder_ + name).c_str(), F_OK) == 0);
  return is_here ? folder_ + name : name;
}

std::string TraceBuffer::path_of(const std::string& name, Scope scope) const {
  return root_ + "/" + name_of(name, scope);
}

bool TraceBuffer::has(const std::string& name, Scope scope) const {
  return access(path_of(name, scope).c_str(), F_OK) == 0;
}

void TraceBuffer::set(const std::string& name, const std::string& value, Scope scope) {
  const auto path = path_of(name, scope);
  if (value == "0" && !has(name, scope)) return;
  const auto earlier = read_setting(path);
  if (earlier == value) return;
  if (earlier == "X") refuse_sharing(path + " differs by CPU");
  if (scope == Scope::kernel) claim_kernel_settings();
  journal_.note_setting(name_of(name, scope), earlier);
  write_setting(path, value);
}

void TraceBuffer::fill(const std::string& name, const std::vector<std::string>& items,
                       Scope scope) {
  const auto path = path_of(name, scope);
  if (items.empty() && !has(name, scope)) return;
  if (!read_setting(path).empty())
    refuse_sharing(fmt::format("{0} is not empty. 'echo >{0}' empties it", path));
  if (items.empty()) return;
  if (scope == Scope::kernel) claim_kernel_settings();
  journal_.note_setting(name_of(name, scope), "");
  for (const auto& item : items) {
    try {
      extend_setting(path, item);
    } catch (const std::system_error& error) {
      if (error.code().value() != EINVAL || name.ends_with("_pid")) throw;
      throw Error(fmt::format("no function that can be traced matches '{}': -F lists them", item));
    }
  }
}

}  // namespace perfhost::ftrace

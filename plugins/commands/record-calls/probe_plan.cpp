#include "probe_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <perfhost/suggest.hpp>
#include <set>

#include "engine/probes/name_filter.hpp"
#include "engine/probes/places.hpp"
#include "engine/symbols/elf/loaded_image.hpp"
#include "exits.hpp"
#include "roles.hpp"
#include "support/go_table.hpp"
#include "support/text_scanner.hpp"
#include "system/sysfs.hpp"

namespace perfhost::calls {
namespace {

// The kernel's default serves only ten calls at a time, or two for each CPU.
constexpr unsigned most_kernel_calls_at_once = 4096;

// A compiler's copy of a function is that function.
std::string_view without_clone_suffix(std::string_view name) {
  return name.substr(0, std::min({name.find(".constprop."), name.find(".isra."),
                                  name.find(".lto_priv."), name.find(".llvm.")}));
}

std::vector<CodeAddress> entries_in(LoadedFile& file, const std::string& function) {
  const auto innermost = probes::innermost_name(function);
  const bool is_mangled_away = innermost.starts_with("operator") || innermost.starts_with('~');
  std::set<CodeAddress> entries;
  for (const auto& symbol : file.program.symbols()) {
    if (!symbol.is_function || symbol.name.find(".cold") != std::string::npos ||
        symbol.name.find(".part.") != std::string::npos ||
        (!is_mangled_away && symbol.name.find(innermost) == std::string::npos))
      continue;
    const std::string name(without_clone_suffix(symbol.name));
    if (symbol.name != function &&
        !probes::names_function(function, file.program.plain_name({name})))
      continue;
    if (symbol.is_indirect) {
      throw Error(fmt::format(
          "{0} is an indirect function, which only chooses its implementation. Name that one: "
          "\"perfhost probe -x {1} -F '*{0}*'\" may list it",
          function, file.program.name()));
    }
    entries.insert({&file, symbol.address});
  }
  return {entries.begin(), entries.end()};
}

bool is_go_function(const CodeAddress& entry) {
  const symbols::LoadedImage image(*entry.file->program.file());
  const auto table = GoTable::find(image.whole_file());
  const auto function = table ? table->function_at(entry.address) : std::nullopt;
  if (!table || !function || !table->sp_delta(*function, entry.address)) return false;
  if (table->format() == GoFormat::go1_16) throw Error("timing a Go function needs Go 1.18");
  return true;
}

// Go moves its stacks, and its goroutines between threads. It keeps the current one in r14, whose
// second word is the end of the stack.
std::vector<std::string> fields_for(std::uint32_t roles, bool is_in_kernel, bool is_go) {
  return {fmt::format("roles=\\{}:u32", roles), "sp=%sp:x64",
          is_in_kernel ? "caller=\\0:x64" : "caller=+0(%sp):x64",
          is_go ? "goroutine=%r14:x64" : "goroutine=\\0:x64",
          is_go ? "stack_end=+8(%r14):x64" : "stack_end=\\0:x64"};
}

ProbePlan plan_in_file(LoadedFiles& files, std::span<const CodeAddress> entries,
                       const std::string& function) {
  const auto& program = entries.front().file->program;
  if (program.machine() != EM_X86_64) throw Error(program.name() + " is not for x86-64");
  ProbePlan plan{program.name(), is_go_function(entries.front())};
  bool returns = false;
  for (const auto& [place, roles] : find_exits(files, entries)) {
    const auto offset = place.file->program.offset_of(place.address);
    if (!offset) continue;
    returns = returns || (roles & role::exit) != 0;
    plan.probes.push_back({.name = (roles & role::entry) != 0 ? entry_event : exit_event,
                           .place = fmt::format("{}:{:#x}", place.file->path_for_probes(), *offset),
                           .arguments = fields_for(roles, false, plan.is_go)});
  }
  if (!returns) {
    throw Error(function +
                " cannot be timed: it never returns, or ends by a jump through a pointer. Time its "
                "caller, or build it with -fno-optimize-sibling-calls");
  }
  return plan;
}

// It also warns of inlined copies and of folded functions, and throws if there are only the former.
void check_copies(const Host& host, probes::Program& program, const std::string& function) {
  const auto warn = [&](std::string message) {
    constexpr std::string_view subject = "%return";
    if (message.starts_with(subject)) message.replace(0, subject.size(), "the timing");
    host.warn(message);
  };
  probes::find_places(program, {.function = function, .on_return = true}, {.warn = warn});
}

ProbePlan plan_in_kernel(const std::string& function) {
  const auto symbols = kernel::text_of(kernel::Machine::from_environment().kallsyms_path());
  ProbePlan plan{"the kernel"};
  std::set<std::string> names;
  for (TextScanner lines(symbols); !lines.done();) {
    TextScanner line(lines.line());
    line.word();
    const bool is_code = line.word().find_first_of("tTwW") == 0;
    const auto name = line.word();
    if (!is_code || name.ends_with(".cold") ||
        (name != function && without_clone_suffix(name) != function))
      continue;
    if (!names.emplace(name).second) throw Error("the kernel has several functions " + function);
    plan.probes.push_back({kernel::ProbeKind::kernel, false, "", entry_event, std::string(name),
                           fields_for(role::entry, true, false)});
    plan.probes.push_back({kernel::ProbeKind::kernel, true, "", exit_event, std::string(name),
                           fields_for(role::exit | role::returned, true, false),
                           most_kernel_calls_at_once});
  }
  return plan;
}

bool is_described(probes::Program& program, const std::string& function) {
  try {
    return !probes::find_entries(program, function, "", true).empty();
  } catch (const Error&) {
    return false;
  }
}

[[noreturn]] void refuse(LoadedFiles& files, const std::string& function) {
  const auto* first = files.at(0);
  if (first == nullptr) throw Error("the kernel has no function '" + function + "'");
  std::set<std::string> names;
  for (const auto& symbol : first->program.symbols()) {
    if (symbol.is_function) names.insert(first->program.plain_name(symbol));
  }
  throw Error(fmt::format(
      "{}\nIt was looked for in {}, its libraries and the kernel. If it is loaded later, name its "
      "file with -x",
      unknown_name_message("function", function, {names.begin(), names.end()}),
      first->program.name()));
}

}  // namespace

ProbePlan plan_probes(const Host& host, LoadedFiles& files, const std::string& function) {
  for (std::size_t index = 0; auto* file = files.at(index); ++index) {
    const auto entries = entries_in(*file, function);
    // The program's own function is the one that is meant, even if it is always inlined.
    if (entries.empty() && index != 0) continue;
    if (is_described(file->program, function)) check_copies(host, file->program, function);
    if (!entries.empty()) return plan_in_file(files, entries, function);
  }
  auto plan = plan_in_kernel(function);
  if (plan.probes.empty()) refuse(files, function);
  return plan;
}

}  // namespace perfhost::calls

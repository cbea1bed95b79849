#include "mem_report.hpp"

#include <algorithm>
#include <array>

#include "access_list.hpp"
#include "frontend/workflows/report.hpp"

namespace perfhost::mem {

void MemReport::declare(Options& options) {
  accesses_.declare(options);
  options.flag("dump-raw-samples,D", lists_samples_, "Print a line for each sample, and no table");
  options.value("field-separator,x", separator_, "TEXT",
                "Separate the columns with this, without padding");
  options.custom("stdio", PERFHOST_VALUE_NONE, "", "Print on standard output (default)",
                 [](const Options::Use& use) {
                   if (use.negated) throw Error("there is no other display");
                 });
  Options of_report;
  request_.declare(of_report);
  request_.declare_text(of_report);
  options.include(std::move(of_report),
                  [this](const std::string& name, const Options::Use&) { given_.push_back(name); });
}

int MemReport::run(const Invocation& invocation) {
  // Of a hardware trace, each load and store once.
  if (auto& itrace = request_.input.settings.itrace; itrace.empty()) itrace = "Me";
  if (lists_samples_) {
    list_samples(invocation.host);
    return 0;
  }
  // Stores have no latency, and wait for no other cache.
  std::string keys = accesses_.loads ? "+" : "mem,sym,dso,symbol_daddr,dso_daddr,tlb,locked";
  if (accesses_.physical_addresses) keys += ",phys_daddr";
  if (accesses_.page_sizes) keys += ",data_page_size";
  request_.tables.show_accesses(keys != "+" ? keys : "");
  request_.print.separator = separator_.value_or("");
  print_report(invocation.host, request_);
  return 0;
}

void MemReport::list_samples(const Host& host) {
  constexpr auto heeded = std::to_array<std::string_view>(
      {"input", "force", "quiet", "cpu", "hide-unresolved", "symfs", "vmlinux", "kallsyms"});
  for (const auto& use : host.options()) given_.emplace_back(use.name);
  for (const auto& name : given_) {
    if (std::ranges::count(heeded, name) == 0)
      throw UsageError("--" + name + " cannot be combined with -D");
  }
  const auto& input = request_.input;
  const auto& paths = input.settings.paths;
  Recording recording(host, input.path,
                      {.force = input.force,
                       .filter = input.settings.filter,
                       .names = {paths.root, paths.kernel_image, paths.kernel_symbols},
                       .itrace = input.settings.itrace});
  print_accesses(recording,
                 {accesses_, separator_.value_or(" "), request_.tables.style().hides_unresolved});
}

}  // namespace perfhost::mem

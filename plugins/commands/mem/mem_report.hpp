#pragma once

#include "access_list.hpp"
#include "wrapped_command.hpp"

namespace perfhost::mem {

template <typename Report>
class MemReport {
 public:
  void declare(Options& options) {
    accesses_.declare(options);
    options.flag("dump-raw-samples,D", lists_samples_,
                 "Print a line for each sample, and no table");
    options.value("field-separator,x", separator_, "TEXT",
                  "Separate the columns with this, without padding");
    report_.lend_to(options);
  }

  int run(const Invocation& invocation) {
    if (lists_samples_) return list_samples(invocation.host);
    report_.add("mem-mode");
    report_.add("show-nr-samples");
    if (separator_) report_.add("field-separator", separator_);
    // Stores have no latency, and wait for no other cache.
    std::string keys = accesses_.loads ? "+" : "mem,sym,dso,symbol_daddr,dso_daddr,tlb,locked";
    if (accesses_.physical_addresses) keys += ",phys_daddr";
    if (accesses_.page_sizes) keys += ",data_page_size";
    if (keys != "+") report_.add("sort", keys);
    return report_.run(invocation);
  }

 private:
  int list_samples(const Host& host) const {
    report_.allow_only({"input", "force", "quiet", "stdio", "cpu", "hide-unresolved", "symfs",
                        "vmlinux", "kallsyms"},
                       "-D");
    const auto text = [this](std::string_view name) { return report_.typed(name).value_or(""); };
    Recording recording(host, text("input"),
                        {.force = report_.typed("force").has_value(),
                         .filter = {.cpus = text("cpu")},
                         .names = {text("symfs"), text("vmlinux"), text("kallsyms")}});
    print_accesses(recording, {accesses_, separator_.value_or(" "),
                               report_.typed("hide-unresolved").has_value()});
    return 0;
  }

  WrappedCommand<Report> report_;
  AccessOptions accesses_;
  bool lists_samples_ = false;
  std::optional<std::string> separator_;
};

}  // namespace perfhost::mem

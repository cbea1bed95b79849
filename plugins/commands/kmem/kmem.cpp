// Written on the SDK alone.
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>
#include <perfhost/suggest.hpp>

#include "summary.hpp"
#include "support/trace_source.hpp"
#include "tables.hpp"

namespace perfhost::kmem {
namespace {

class RecordCommand {
 public:
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";
  static constexpr auto examples = "perfhost kmem record --slab --page sleep 10";
  static constexpr auto passes_options_to = "record";

  void declare(Options& options) {
    allocators_.declare(options, "Record", " (default)");
    declare_unneeded_force(options);
  }

  int run(const Invocation& invocation) const {
    CommandCall call{"record", {{"all-cpus"}, {"mmap-pages", "1024"}}, {}, invocation.arguments};
    // The patterns take in the forms that end in _node, which kernels before 6.1 have.
    if (allocators_.slab || !allocators_.pages)
      call.options.push_back(
          {"event", "kmem:kmalloc*,kmem:kfree,kmem:kmem_cache_alloc*,kmem:kmem_cache_free"});
    // perf finds the event by its name, which would otherwise include the term.
    if (allocators_.pages)
      call.options.push_back(
          {"event",
           "kmem:mm_page_alloc/call-graph=fp,name='kmem:mm_page_alloc'/,kmem:mm_page_free"});
    invocation.host.run_command(call);
    return 0;
  }

 private:
  Allocators allocators_;
};

class StatCommand {
 public:
  static constexpr auto examples =
      "perfhost kmem stat --caller -l 20\n"
      "perfhost kmem stat --page --caller --live";

  void declare(Options& options) {
    source_.declare(options);
    allocators_.declare(options, "Show", "\n(default: the allocators that were recorded)");
    declare_listing(options, "caller", callers_, "Show a row for each call site");
    declare_listing(options, "alloc", objects_, "Show a row for each object's address or page");
    options.on_value("sort,s", "COLUMN[,...]",
                     "Order the table named before this, or both, by: bytes (default),\nhit or "
                     "callsite; for slab also live, frag, pingpong or ptr;\nfor pages also order, "
                     "migtype, gfp or page",
                     [this](std::string_view list) {
                       for (auto* listing : named_) listing->keys = parse_keys(list);
                     });
    options.on_value("line,l", "N", "The most rows of the table named before this, or of both",
                     [this](std::string_view number) {
                       for (auto* listing : named_)
                         listing->most_rows = parse_number<std::size_t>(number);
                     });
    options.flag("live", only_live_, "List only what was not freed");
    options.flag("raw-ip", raw_sites_, "Show call sites as addresses");
    options.on_value("time", "START,END", "Only this time, in seconds. Either may be empty",
                     [this](std::string_view text) { times_ = parse_time_range(text); });
    options.value("format", format_, "FORMAT", "text (default), csv, json, or a plugin's");
    names_.declare(options);
  }

  int run(const Invocation& invocation) const {
    Printer printer(invocation.host, {.format = format_});
    Recording recording(invocation.host, source_.path,
                        {.force = source_.force, .names = names_, .inlines = false});
    const auto all = read_allocations(recording, allocators_, times_, raw_sites_);
    if (all.slab) print_slab(printer, *all.slab, all);
    if (all.pages) print_pages(printer, *all.pages, all);
    printer.finish();
    return 0;
  }

 private:
  void declare_listing(Options& options, std::string_view name, Listing& listing,
                       std::string help) {
    options.custom(name, PERFHOST_VALUE_NONE, "", std::move(help),
                   [this, &listing](const Options::Use& use) {
                     listing.is_shown = !use.negated;
                     named_ = {&listing};
                   });
  }

  // Programs get the totals in place of the rows, so that they have one kind of table.
  bool shows_totals() const { return !callers_.is_shown && !objects_.is_shown; }

  void print_slab(Printer& printer, const Slab& slab, const Allocations& all) const {
    for (const auto* listing : {&callers_, &objects_}) {
      if (listing->is_shown) printer.print(slab_table(slab, all, *listing, only_live_).build());
    }
    if (format_ == "text") return write_stdout(slab_summary_text(slab));
    if (shows_totals()) printer.print(slab_summary_table(slab).build());
  }

  void print_pages(Printer& printer, const Pages& pages, const Allocations& all) const {
    for (const auto* listing : {&callers_, &objects_}) {
      if (listing->is_shown) printer.print(page_table(pages, all, *listing, only_live_).build());
    }
    if (format_ == "text") return write_stdout(page_summary_text(pages, all.page_size, only_live_));
    if (shows_totals()) printer.print(page_summary_table(pages, all.page_size).build());
  }

  TraceSource source_;
  NameSources names_;
  Allocators allocators_;
  Listing callers_{.by_site = true};
  Listing objects_{.by_site = false};
  std::vector<Listing*> named_ = {&callers_, &objects_};  // What --sort and --line are for.
  bool only_live_ = false;
  bool raw_sites_ = false;
  Range times_;
  std::string format_ = "text";
};

class KmemCommand {
 public:
  static constexpr auto arguments = "record|stat [ARGUMENT...]";
  static constexpr auto examples =
      "perfhost kmem record sleep 10\n"
      "perfhost kmem stat --caller";

  // These may come before the action, and the host then hands them on to it.
  void declare(Options& options) { stat_.declare(options); }

  static int run(const Invocation& invocation) {
    if (invocation.arguments.empty()) throw UsageError("kmem needs one of record and stat");
    throw UsageError(
        unknown_name_message("action", invocation.arguments.front(), {"record", "stat"}));
  }

 private:
  StatCommand stat_;
};

}  // namespace
}  // namespace perfhost::kmem

PERFHOST_PLUGIN(
    perfhost::command<perfhost::kmem::KmemCommand>(
        "kmem", "Trace the kernel's allocations, and show who made them"),
    perfhost::command<perfhost::kmem::RecordCommand>("kmem record,kmem rec,kmem reco,kmem recor",
                                                     "Record the kernel's allocations on all CPUs"),
    perfhost::command<perfhost::kmem::StatCommand>(
        "kmem stat", "Show what the kernel allocated, wasted and did not free"))

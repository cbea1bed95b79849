#include "frontend/options/listing_options.hpp"

#include <fmt/format.h>

namespace perfhost::frontend {
namespace {

annotation::PercentType parse_percent_type(std::string_view text) {
  if (text == "local-period") return {false, false};
  if (text == "local-hits") return {false, true};
  if (text == "global-period") return {true, false};
  if (text == "global-hits") return {true, true};
  throw UsageError("expected local-period, local-hits, global-period or global-hits");
}

annotation::Syntax parse_syntax(std::string_view text) {
  if (text == "att") return annotation::Syntax::att;
  if (text == "intel") return annotation::Syntax::intel;
  throw UsageError(fmt::format("expected att or intel, not '{}'", text));
}

}  // namespace

void ListingOptions::declare_settings(Options& options) {
  options.on_setting("annotate.disassembler_style",
                     [this](auto text) { settings.syntax = parse_syntax(text); });
  options.on_setting("annotate.hide_src_code",
                     [this](auto text) { view.source = !parse_truth(text); });
  options.on_setting("annotate.offset_level", [this](auto text) {
    view.offset_level = std::max(parse_number<unsigned>(text), 1U);
  });
  for (const auto& [name, target] : {std::pair("annotate.use_offset", &view.offsets),
                                     {"annotate.demangle", &settings.demangles},
                                     {"annotate.show_linenr", &view.line_numbers},
                                     {"annotate.show_nr_jumps", &view.jump_counts},
                                     {"annotate.show_nr_samples", &view.samples},
                                     {"annotate.show_total_period", &view.period}}) {
    options.on_setting(name, [value = target](auto text) { *value = parse_truth(text); });
  }
}

void ListingOptions::declare_code(Options& options, const std::string& ending) {
  declare_settings(options);
  options.value("prefix", search.prefix, "FOLDER",
                "Look for source files under this folder" + ending);
  options.value("prefix-strip", search.prefix_strip, "N",
                "With --prefix, drop the first N folders of their paths" + ending);
  options.on_value("disassembler-style,M", "STYLE", "For x86: att (default) or intel" + ending,
                   [this](auto text) { settings.syntax = parse_syntax(text); });
  options.value("objdump", settings.objdump, "PROGRAM",
                "Disassemble programs and libraries with this objdump" + ending);
  options.flag("source", view.source,
               "Show source lines among the instructions (default)" + ending);
  options.flag("asm-raw", view.raw_bytes, "Show the bytes of each instruction" + ending);
  options.on_value("percent-type", "TYPE",
                   "What an instruction's share is of: local-period (default),\n"
                   "local-hits, global-period or global-hits" +
                       ending,
                   [this](auto text) { view.percent_type = parse_percent_type(text); });
}

void ListingOptions::declare_all(Options& options) {
  declare_code(options);
  options.flag("demangle", settings.demangles, "Demangle symbols (default)");
  options.flag("by-line", view.by_line,
               "Show the source alone, with inlined code charged to its call");
  options.flag("full-paths,P", view.full_paths, "Show the whole paths of files");
  options.flag("show-nr-samples,n", samples_, "Show sample counts for percentages");
  options.flag("show-total-period", period_, "Show sums of periods for percentages");
}

void ListingOptions::settle(const model::ReadSettings& reading) {
  if (search.prefix_strip != 0 && search.prefix.empty())
    throw UsageError("--prefix-strip needs --prefix");
  if (view.by_line && view.raw_bytes) throw UsageError("--by-line shows no bytes");
  // There is one column, and an option for it outranks a setting.
  view.samples = samples_.value_or(view.samples);
  view.period = period_.value_or(view.period && samples_ != true);
  search.root = reading.paths.root;
  settings.enters_inlined_calls = reading.inlines;
}

}  // namespace perfhost::frontend

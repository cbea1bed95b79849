#include "trace_views.hpp"

namespace perfhost::script {
namespace {

std::string instruction_fields(std::string_view form) {
  if (form.empty()) return "+insn,+disasm";
  if (form == "raw") return "+insn";
  if (form == "disasm") return "+disasm";
  throw Error("expected raw or disasm, not '" + std::string(form) + "'");
}

}  // namespace

void declare_trace_views(Options& options, SampleStyle& style, model::ReadSettings& settings) {
  const auto show = [&](const Options::Use& use, const char* itrace, const std::string& fields) {
    if (use.negated) throw Error("a view cannot be turned off");
    settings.itrace = itrace;
    style.fields.apply("-event,-period," + fields);
    style.nanoseconds = true;
  };
  options.custom("call-trace", PERFHOST_VALUE_NONE, "", "Print a hardware trace's calls, indented",
                 [show](const Options::Use& use) { show(use, "cewp", "-ip,-addr,+callindent"); });
  options.custom(
      "call-ret-trace", PERFHOST_VALUE_NONE, "",
      "Print a hardware trace's calls and returns, indented",
      [show](const Options::Use& use) { show(use, "crewp", "-ip,-addr,+callindent,+flags"); });
  options.custom("insn-trace", PERFHOST_VALUE_ATTACHED, "FORM",
                 "Print its every instruction: raw, disasm, or by default both",
                 [show](const Options::Use& use) {
                   show(use, "i0nse", instruction_fields(use.value.value_or("")));
                 });
  options.custom("xed", PERFHOST_VALUE_NONE, "", "Print disassembly in the place of bytes",
                 [&](const Options::Use& use) { style.disassembles = !use.negated; });
}

}  // namespace perfhost::script

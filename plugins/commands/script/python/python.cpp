#include "python.hpp"

#include <fmt/format.h>

#include "frontend/scripting/tracepoint_handler.hpp"

namespace perfhost::script::python {
namespace {

constexpr std::string_view skeleton_start =
    R"py(# Handlers for `perfhost script -s perf-script.py`. Each is optional.
import os
import sys

sys.path.append(os.environ["PERF_EXEC_PATH"] + "/scripts/python/Perf-Trace-Util/lib/Perf/Trace")

from Core import *
from perf_trace_context import *


def trace_begin():
    print("in trace_begin")


def trace_end():
    print("in trace_end")


def print_header(event_name, cpu, secs, nsecs, pid, comm):
    print(f"{event_name:20} {cpu:5} {secs:05}.{nsecs:09} {pid:8} {comm:20} ", end="")


def print_backtrace(callchain):
    for frame in callchain:
        name = f" {frame['sym']['name']}+{frame['sym_off']:#x}" if "sym" in frame else ""
        file = f" ({frame['dso']})" if "dso" in frame else ""
        print(f"\t[{frame['ip']:x}]{name}{file}")
    if callchain:
        print()


# For the samples of events that are not tracepoints.
def process_event(event):
    sample = event["sample"]
    cpu = sample["cpu"] if sample["cpu"] < 2**31 else -1
    print_header(event["ev_name"], cpu, *divmod(sample["time"], 10**9), sample["tid"], event["comm"])
    print(f"period={sample['period']}, ip={sample['ip']:#x}, symbol={event.get('symbol')}")
    print_backtrace(event["callchain"])


# For tracepoints without a handler of their own.
def trace_unhandled(event_name, context, fields, perf_sample_dict):
    callchain = fields.pop("common_callchain")
    print(event_name, ", ".join(f"{name}={value}" for name, value in fields.items()))
    print_backtrace(callchain)
)py";

constexpr const char* skeleton_handler = R"py(

def {}(
        event_name, context, common_cpu, common_secs, common_nsecs, common_pid, common_comm,
        common_callchain,{}
        perf_sample_dict):
    print_header(event_name, common_cpu, common_secs, common_nsecs, common_pid, common_comm)
    print({}
        sep=", ")
    print_backtrace(common_callchain)
)py";

// Python's keywords, and the names that a handler in the skeleton uses.
constexpr std::string_view reserved =
    "False None True and as assert async await break class continue def del elif else except "
    "finally for from global if import in is lambda nonlocal not or pass raise return try while "
    "with yield print print_header print_backtrace flag_str symbol_str perf_sample_dict";

std::string expression_for(const Signature::Parameter& parameter) {
  const auto& [name, field, namer, kind] = parameter;
  if (!namer.empty())
    return fmt::format("{}(event_name, '{}', {}) or {}", namer, field, name, name);
  if (kind == PERFHOST_FIELD_ARRAY) return name + ".hex()";
  return kind == PERFHOST_FIELD_POINTER ? name + ":#x" : name;
}

class PythonCommand : public LanguageCommand {
 public:
  static constexpr auto examples = "perfhost script-python -i perf.data count.py";

  PythonCommand() : LanguageCommand("python", "py") {}

 private:
  std::unique_ptr<Handlers> load(const Launch& launch) override { return python::load(launch); }

  std::string skeleton(query::Recording& recording) override {
    std::string text(skeleton_start);
    for (const auto& signature : signatures(recording, separator, split_list(reserved))) {
      std::string parameters;
      std::string printed;
      for (const auto& parameter : signature.parameters) {
        parameters += fmt::format(" {},", parameter.name);
        printed +=
            fmt::format("\n        f\"{}={{{}}}\",", parameter.field, expression_for(parameter));
      }
      text += fmt::format(skeleton_handler, signature.name, parameters, printed);
    }
    return text;
  }
};

}  // namespace
}  // namespace perfhost::script::python

PERFHOST_PLUGIN(perfhost::command<perfhost::script::python::PythonCommand>(
    "script-python", "Give the samples of a recording to a Python script"))

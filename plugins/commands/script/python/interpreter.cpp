#include "interpreter.hpp"

#include "frontend/scripting/tracepoint_handler.hpp"

namespace perfhost::script::python {
namespace {

py::tuple source_of(CurrentSample& sample, bool with_text) {
  const auto [path, line] = sample ? sample.source_line() : symbols::SourceLine();
  const py::object file = path.empty() ? py::none() : text(path);
  if (!with_text) return py::make_tuple(file, line);
  py::object code = py::none();
  if (!path.empty()) {
    const auto found = py::module_::import("linecache").attr("getline")(file, line);
    if (py::len(found) != 0) code = found.attr("rstrip")("\n");
  }
  return py::make_tuple(file, line, code);
}

// There is one context, so the functions need not look at the one that they are given.
py::module_ make_context_module(CurrentSample& sample) {
  py::module_ module = owned(PyModule_New("perf_trace_context"));
  for (const auto& [name, field] : {std::pair{"common_pc", "common_preempt_count"},
                                    {"common_flags", "common_flags"},
                                    {"common_lock_depth", "common_lock_depth"}}) {
    module.def(name,
               [&sample, wanted = field](py::handle) { return common_field(sample, wanted); });
  }
  module.def("perf_sample_insn", [&sample](py::handle) {
    const auto bytes = sample ? sample.instruction() : std::string_view();
    return bytes.empty() ? py::none() : object_of(Bytes{bytes});
  });
  module.def("perf_sample_srcline", [&sample](py::handle) { return source_of(sample, false); });
  module.def("perf_sample_srccode", [&sample](py::handle) { return source_of(sample, true); });
  module.def("perf_set_itrace_options", [&sample](py::handle, const std::string& options) {
    auto& recording = sample.recording();
    // As in perf, --itrace wins, and it is too late once the trace is open.
    if (recording.has_started() || recording.settings().hardware_trace) return 1;
    recording.settings().itrace = options;
    return 0;
  });
  module.attr("perf_script_context") = py::capsule(&sample);
  return module;
}

}  // namespace

Interpreter::Interpreter(const Launch& launch) : launch_(launch) {
  if (Py_IsInitialized() != 0) throw Error("Python is already running in this process");
  share_symbols_of(reinterpret_cast<const void*>(&Py_IsInitialized));
  std::vector<char*> arguments;
  arguments.reserve(launch.arguments.size());
  for (const auto& word : launch.arguments) arguments.push_back(const_cast<char*>(word.c_str()));

  PyConfig config;
  PyConfig_InitPythonConfig(&config);
  config.parse_argv = 0;
  config.install_signal_handlers = 0;
  config.write_bytecode = 0;  // We often run as root, in somebody else's folders.
  // Python finds its library from here. Left alone, it would take any python3 on the PATH.
  auto status = PyConfig_SetBytesString(&config, &config.program_name, PYTHON_PROGRAM);
  if (PyStatus_Exception(status) == 0) {
    status = PyConfig_SetBytesArgv(&config, std::ssize(arguments), arguments.data());
  }
  if (PyStatus_Exception(status) == 0) status = Py_InitializeFromConfig(&config);
  PyConfig_Clear(&config);
  if (PyStatus_Exception(status) != 0) {
    throw Error(std::string("cannot start Python: ") + (status.err_msg ? status.err_msg : ""));
  }
}

py::object Interpreter::load_script() const {
  const auto path_object = [](const auto& path) {
    return owned(PyUnicode_DecodeFSDefault(path.c_str()));
  };
  const auto& path = launch_.arguments.front();
  const auto system = py::module_::import("sys");
  const auto search_path = system.attr("path");
  search_path.attr("insert")(0, path_object(std::filesystem::weakly_canonical(path).parent_path()));
  search_path.attr("append")(path_object(launch_.modules));

  const auto module = make_context_module(launch_.sample);
  system.attr("modules")["perf_trace_context"] = module;
  const py::object context = module.attr("perf_script_context");
  const auto globals = py::globals();
  globals["perf_script_context"] = context;
  globals["__file__"] = path_object(path);

  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) throw std::system_error(errno, std::generic_category(), path);
  owned(PyRun_FileEx(file, path.c_str(), Py_file_input, globals.ptr(), globals.ptr(), 1));
  return context;
}

void Interpreter::flush_output() const {
  guard([] {
    const py::object output = py::module_::import("sys").attr("stdout");
    if (!py::bool_(py::getattr(output, "closed", py::bool_(true)))) output.attr("flush")();
  });
}

void Interpreter::fail(py::error_already_set& error) const {
  if (error.matches(PyExc_SystemExit)) {
    flush_output();
    const py::object code = error.value().attr("code");
    if (code.is_none()) throw Error("", 0);
    if (py::isinstance<py::int_>(code))
      throw Error("", static_cast<int>(PyLong_AsUnsignedLongMask(code.ptr()) & 0xff));
    PySys_FormatStderr("%S\n", code.ptr());
    throw Error("");
  }
  error.restore();
  PyErr_Print();
  throw Error("the script " + launch_.arguments.front() + " failed");
}

}  // namespace perfhost::script::python

#include "frontend/scripting/database_export.hpp"
#include "frontend/scripting/record_handlers.hpp"
#include "frontend/scripting/tracepoint_handler.hpp"
#include "interpreter.hpp"
#include "python.hpp"
#include "sample_dicts.hpp"

namespace perfhost::script::python {
namespace {

constexpr std::uint64_t second = 1'000'000'000;

// All of a running script that holds objects.
class Script : public Functions {
 public:
  Script(CurrentSample& sample, py::object context)
      : sample_(sample),
        context_(std::move(context)),
        dicts_(sample),
        records_(sources::reader_of(sample.recording().source()), *this) {}

  void call(const std::string& name, std::initializer_list<Value> arguments) override {
    const auto function = find(keys_.try_emplace(name, name.c_str()).first->second);
    if (!function) return;
    arguments_.clear();
    for (const auto& argument : arguments) arguments_.push_back(object_of(argument));
    invoke(function);
  }

  void begin() {
    call("trace_begin", {});
    const auto is_set = [this](const char* name) { return py::bool_(globals_.attr("get")(name)); };
    if (!is_set("perf_db_export_mode")) return;
    database_.emplace(sample_, *this,
                      DatabaseExport::Wishes{is_set("perf_db_export_calls"),
                                             is_set("perf_db_export_callchains")});
  }

  void handle_sample() {
    if (const auto& event = event_of_sample(); event.tracepoint != nullptr) {
      handle_tracepoint(event);
    } else if (database_) {
      database_->write_sample();
    } else if (const auto function = find(process_event_)) {
      arguments_.clear();
      arguments_.push_back(dicts_.whole_sample(dicts_.call_chain()));
      invoke(function);
    }
  }

  void handle_other(const model::OtherRecord& other) {
    const bool is_exported = database_ && other.record;
    if (is_exported) database_->follow(*other.record, other.origin);
    if (!is_exported || !ContextSwitch::parse(*other.record)) records_.handle(other);
  }

  void end() {
    if (database_) database_->finish();
    call("trace_end", {});
  }

 private:
  struct Event {
    const tracepoints::Tracepoint* tracepoint = nullptr;
    const tracepoints::Field* pid = nullptr;
    py::object name;
    py::object handler_name;
    std::vector<Key> field_names;
  };

  // Core's functions, which the script need not have imported by name.
  struct CoreFunctions : Functions {
    void call(const std::string& name, std::initializer_list<Value> arguments) override {
      const py::object core = py::module_::import("sys").attr("modules").attr("get")("Core");
      const py::object function =
          py::globals().attr("get")(name, py::getattr(core, name.c_str(), py::none()));
      if (function.is_none()) return;
      py::list objects;
      for (const auto& argument : arguments) objects.append(object_of(argument));
      function(*objects);
    }
  };

  // A script may define or replace a handler at any time.
  py::object find(py::handle name) const {
    PyObject* found = PyDict_GetItem(globals_.ptr(), name.ptr());
    return py::reinterpret_borrow<py::object>(PyCallable_Check(found) != 0 ? found : nullptr);
  }

  void invoke(const py::object& function) {
    pointers_.clear();
    for (const auto& argument : arguments_) pointers_.push_back(argument.ptr());
    owned(PyObject_Vectorcall(function.ptr(), pointers_.data(), pointers_.size(), nullptr));
  }

  const Event& event_of_sample() {
    const auto [entry, is_new] = events_.try_emplace(sample_.event_id());
    auto& event = entry->second;
    if (is_new) event.tracepoint = sample_.recording().tracepoint(sample_.event_id());
    if (!is_new || event.tracepoint == nullptr) return event;
    const auto name = event_name(*event.tracepoint, separator);
    event.pid = event.tracepoint->find("common_pid");
    event.name = text(name);
    event.handler_name = Key(handler_name(*event.tracepoint, separator).c_str());
    for (const auto& field : event.tracepoint->own_fields()) {
      event.field_names.emplace_back(std::string(field.name()).c_str());
    }
    CoreFunctions core;
    define_value_names(*event.tracepoint, name, core);
    return event;
  }

  py::object field_object(const tracepoints::Field& field) const {
    const auto value = field_value(field, sample_.payload());
    const auto* array = std::get_if<Bytes>(&value.held);
    if (array == nullptr) return object_of(value);
    return py::bytearray(array->bytes.data(), array->bytes.size());
  }

  void handle_tracepoint(const Event& event) {
    const auto own = find(event.handler_name);
    const auto function = own ? own : find(trace_unhandled_);
    if (!function) return;
    const auto chain = dicts_.call_chain();
    const Value pid = event.pid ? field_value(*event.pid, sample_.payload()) : sample_.thread().tid;
    arguments_ = {event.name,
                  context_,
                  object_of(sample_.cpu()),
                  object_of(sample_.time() / second),
                  object_of(sample_.time() % second),
                  object_of(pid),
                  dicts_.thread_name(),
                  chain};
    for (const auto& field : event.tracepoint->own_fields())
      arguments_.push_back(field_object(field));
    if (!own) gather_fields(event);
    if (parameter_count(function) == arguments_.size() + 1) {
      arguments_.push_back(dicts_.whole_sample(chain));
    }
    invoke(function);
  }

  // trace_unhandled gets all but the first two arguments in a dictionary.
  void gather_fields(const Event& event) {
    const py::dict fields;
    auto argument = arguments_.begin() + 2;
    for (const auto& key : common_names_) put(fields, key, *argument++);
    for (const auto& key : event.field_names) put(fields, key, *argument++);
    arguments_.resize(2);
    arguments_.push_back(fields);
  }

  static std::size_t parameter_count(const py::object& function) {
    if (PyFunction_Check(function.ptr()) == 0) return 0;
    const auto* code = reinterpret_cast<PyCodeObject*>(PyFunction_GET_CODE(function.ptr()));
    return static_cast<std::size_t>(code->co_argcount);
  }

  CurrentSample& sample_;
  py::object context_;
  py::dict globals_ = py::globals();
  SampleDicts dicts_;
  RecordHandlers records_;
  std::optional<DatabaseExport> database_;
  std::map<std::uint32_t, Event> events_;
  std::unordered_map<std::string, Key> keys_;
  Key process_event_{"process_event"};
  Key trace_unhandled_{"trace_unhandled"};
  std::array<Key, 6> common_names_{"common_cpu", "common_s",    "common_ns",
                                   "common_pid", "common_comm", "common_callchain"};
  std::vector<py::object> arguments_;
  std::vector<PyObject*> pointers_;
};

class PythonHandlers : public Handlers {
 public:
  explicit PythonHandlers(const Launch& launch) : python_(launch) {
    python_.guard(
        [&] { script_ = std::make_unique<Script>(launch.sample, python_.load_script()); });
  }

  void begin() override {
    python_.guard([&] { script_->begin(); });
  }
  void handle_sample() override {
    python_.guard([&] { script_->handle_sample(); });
  }
  void handle_other(const model::OtherRecord& other) override {
    python_.guard([&] { script_->handle_other(other); });
  }
  void end() override {
    python_.guard([&] { script_->end(); });
    python_.flush_output();
  }

  const model::Batch* wait_for(query::Recording& recording) override {
    const py::gil_scoped_release others_may_run;
    return recording.next();
  }

 private:
  Interpreter python_;
  std::unique_ptr<Script> script_;
};

}  // namespace

std::unique_ptr<Handlers> load(const Launch& launch) {
  return std::make_unique<PythonHandlers>(launch);
}

}  // namespace perfhost::script::python

// perfhost/__init__.pyi is the specification of this module.
#include <pybind11/stl.h>

#include <filesystem>
#include <perfhost/labels.hpp>
#include <perfhost/store.hpp>

#include "sample_iterator.hpp"

namespace perfhost::host::python {
namespace {

// One value or several, as an option's list.
std::string list_of(const py::object& values) {
  if (values.is_none()) return {};
  if (py::isinstance<py::str>(values) || !py::isinstance<py::iterable>(values)) {
    return py::str(values);
  }
  std::string list;
  for (const auto value : values) list += "," + std::string(py::str(value));
  // To the option, an empty list would mean everything.
  if (list.empty()) throw py::value_error("a list is empty");
  return list.substr(1);
}

std::string path_of(const py::object& path) {
  if (path.is_none()) return {};
  auto bytes = py::module_::import("os").attr("fsencode")(path).cast<std::string>();
  if (bytes.find('\0') != std::string::npos) throw py::value_error("a path holds a NUL");
  // The recording is opened again later, when the working directory may be another.
  return bytes.empty() || bytes == "-" || !scheme_of(bytes).empty()
             ? bytes
             : std::filesystem::absolute(bytes).string();
}

void append_rows(py::dict& columns, const Table& table) {
  const auto column = [&](std::string_view name) -> py::list {
    return columns.attr("setdefault")(text(name), py::list());
  };
  py::object event = py::none();
  if (const auto facts = table.facts()) {
    for (const auto& fact : facts->columns()) {
      if (fact.name() == "event") event = text(fact.text(0));
    }
  }
  auto events = column("event");
  for (std::uint32_t row = 0; row < table.row_count(); ++row) events.append(event);
  for (const auto& each : table.columns()) {
    if (each.name() == "event") continue;
    auto cells = column(each.name());
    for (std::uint32_t row = 0; row < table.row_count(); ++row) {
      each.visit(row, [&]<typename Cell>(Cell cell) {
        if constexpr (std::is_same_v<Cell, std::string_view>) {
          cells.append(text(cell));
        } else if constexpr (std::is_same_v<Cell, Percent>) {
          cells.append(cell.value);
        } else {
          cells.append(cell);
        }
      });
    }
  }
}

class OpenRecording {
 public:
  explicit OpenRecording(Request request)
      : request_(std::move(request)), first_(std::make_unique<Pass>(request_)) {
    const auto profile = first_->recording()->profile();
    is_store_ = is_from_store(profile);
    for (std::uint32_t id = 0; id < profile.event_count(); ++id) {
      events_.append(text(profile.event(id).name));
    }
  }

  py::object events() const { return events_.attr("copy")(); }
  SampleIterator samples() { return SampleIterator(start_pass()); }

  py::dict table(const py::object& keys, bool children) {
    const Grouping grouping{.keys = list_of(keys), .children = children};
    const auto pass = start_pass();
    py::dict columns;
    {
      const py::gil_scoped_release others_may_run;
      pass->recording()->group(grouping, [&](const Table& table) {
        const py::gil_scoped_acquire ours;
        append_rows(columns, table);
      });
    }
    pass->finish();
    return columns;
  }

 private:
  std::unique_ptr<Pass> start_pass() {
    if (first_) return std::move(first_);
    if (!is_store_ && !std::filesystem::is_regular_file(request_.path)) {
      throw Error("cannot read " + request_.path + " again: only a file can be read twice");
    }
    return std::make_unique<Pass>(request_);
  }

  Request request_;
  std::unique_ptr<Pass> first_;  // Until it is used.
  py::list events_;
  bool is_store_ = false;
};

using Argument = const py::object&;

OpenRecording open(Argument path, Argument comms, Argument dsos, Argument symbols, Argument pid,
                   Argument tid, Argument cpu, const std::optional<std::string>& time,
                   Argument symfs, Argument vmlinux, Argument kallsyms, bool force) {
  return OpenRecording({path_of(path),
                        {.force = force,
                         .filter = {list_of(comms), list_of(dsos), list_of(symbols), list_of(pid),
                                    list_of(tid), list_of(cpu), time.value_or("")},
                         .names = {path_of(symfs), path_of(vmlinux), path_of(kallsyms)}}});
}

void define(py::module_& module) {
  using namespace py::literals;
  py::register_local_exception<Error>(module, "Error");
  const auto named_tuple = py::module_::import("collections").attr("namedtuple");
  module.attr("Frame") = named_tuple("Frame", "symbol dso address inlined");
  module.attr("Sample") =
      named_tuple("Sample", "event time period cpu pid tid comm ip symbol dso addr stack fields");

  py::class_<SampleIterator>(module, "SampleIterator")
      .def("__iter__", [](const py::object& self) { return self; })
      .def("__next__", &SampleIterator::next);
  py::class_<OpenRecording>(module, "Recording")
      .def_property_readonly("events", &OpenRecording::events, "The names of its events.")
      .def("samples", &OpenRecording::samples, "Its samples in time order, from the start.")
      .def("table", &OpenRecording::table, "keys"_a = "comm,dso,symbol", py::kw_only(),
           "children"_a = false, "The columns of `report --sort KEYS`, for pandas.DataFrame.");
  const py::none none;
  module.def("open", &open, "path"_a = "perf.data", py::kw_only(), "comms"_a = none,
             "dsos"_a = none, "symbols"_a = none, "pid"_a = none, "tid"_a = none, "cpu"_a = none,
             "time"_a = none, "symfs"_a = none, "vmlinux"_a = none, "kallsyms"_a = none,
             "force"_a = false,
             "Opens a recording. Each keyword is the option of `report` that has its name.");
  for (const char* name : {"Error", "Frame", "Sample", "Recording"}) {
    module.attr(name).attr("__module__") = "perfhost";
  }
}

}  // namespace
}  // namespace perfhost::host::python

PYBIND11_MODULE(_native, module) { perfhost::host::python::define(module); }

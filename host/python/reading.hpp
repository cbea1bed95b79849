#pragma once

#include <pybind11/pybind11.h>

#include <perfhost/analysis.hpp>

#include "embedded_host.hpp"

namespace perfhost::host::python {

namespace py = pybind11;

// Names and fields may hold any bytes, and must still be fit to print.
inline py::object text(std::string_view bytes) {
  PyObject* decoded = PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "backslashreplace");
  if (decoded == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(decoded);
}

struct Request {
  std::string path;
  Reading reading;
};

// One pass through a recording.
class Pass {
 public:
  explicit Pass(const Request& request)
      : recording_(std::in_place, host_.get(), request.path, request.reading) {}

  Recording* recording() { return recording_ ? &*recording_ : nullptr; }  // Null once finished.

  // Only a closed recording has said all that is wrong with it.
  void finish() {
    recording_.reset();
    for (const auto& warning : host_.take_warnings()) {
      py::module_::import("warnings").attr("warn")(text(warning), py::handle(PyExc_RuntimeWarning));
    }
  }

 private:
  EmbeddedHost host_;
  std::optional<Recording> recording_;
};

}  // namespace perfhost::host::python

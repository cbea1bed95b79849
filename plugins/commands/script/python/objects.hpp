#pragma once

#include <pybind11/pybind11.h>

#include "frontend/scripting/functions.hpp"

namespace perfhost::script::python {

namespace py = pybind11;

// Takes over a new reference from the C API, or throws the error behind a null one.
inline py::object owned(PyObject* result) {
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

// Names and fields may hold any bytes, and a script must still be able to print them.
inline py::object text(std::string_view bytes) {
  return owned(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "backslashreplace"));
}

inline py::object object_of(const Value& value) {
  return std::visit(
      []<typename Held>(Held held) -> py::object {
        if constexpr (std::is_same_v<Held, std::string_view>) {
          return text(held);
        } else if constexpr (std::is_same_v<Held, Bytes>) {
          return py::bytes(held.bytes.data(), held.bytes.size());
        } else {
          return py::cast(held);
        }
      },
      value.held);
}

// A dictionary key, made and hashed once.
struct Key : py::object {
  Key(const char* name) : py::object(owned(PyUnicode_InternFromString(name))) {}
};

inline void put(py::handle dictionary, const Key& key, const py::object& item) {
  if (PyDict_SetItem(dictionary.ptr(), key.ptr(), item.ptr()) != 0) throw py::error_already_set();
}

inline void put(py::handle dictionary, const Key& key, const Value& value) {
  put(dictionary, key, object_of(value));
}

}  // namespace perfhost::script::python

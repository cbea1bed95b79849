#pragma once

#include "frontend/scripting/language.hpp"
#include "objects.hpp"

namespace perfhost::script::python {

// Python itself, from its start to its end. No object may outlive it.
class Interpreter {
 public:
  explicit Interpreter(const Launch& launch);
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;
  ~Interpreter() { Py_FinalizeEx(); }

  // Runs code that calls Python. If that raises, shows the traceback and throws an Error.
  void guard(const auto& code) const {
    try {
      code();
    } catch (py::error_already_set& error) {
      fail(error);
    }
  }

  // Runs the script's top level, and returns the context that its handlers are to get.
  py::object load_script() const;

  // Here a full disk is an error. At Python's end it would be a remark.
  void flush_output() const;

 private:
  [[noreturn]] void fail(py::error_already_set& error) const;

  Launch launch_;
};

}  // namespace perfhost::script::python

# Sets pybind11_FOUND if there is a Python to build against. That is the system's, whose packages
# scripts import, and not the first on the PATH. -DPython_EXECUTABLE=FILE chooses another.
if(python IN_LIST PERFHOST_WITHOUT)
  return()
endif()
find_program(Python_EXECUTABLE python3 PATHS /usr/bin NO_DEFAULT_PATH)
find_package(Python 3.9 QUIET COMPONENTS Interpreter Development)
if(Python_FOUND)
  find_package(pybind11 QUIET CONFIG)
endif()

include(${PROJECT_SOURCE_DIR}/config/cmake/Python.cmake)
add_suite(scripting)
target_compile_definitions(scripting-tests PRIVATE PYTHON_PROGRAM="${Python_EXECUTABLE}")

include(${PROJECT_SOURCE_DIR}/config/cmake/Python.cmake)
add_suite(selections)
target_compile_definitions(selections-tests PRIVATE PYTHON_PROGRAM="${Python_EXECUTABLE}")

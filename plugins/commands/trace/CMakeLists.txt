# The numbers of system calls differ by architecture, so they come from the kernel's headers.
execute_process(COMMAND ${CMAKE_C_COMPILER} -E -dM -include asm/unistd.h -x c /dev/null
  OUTPUT_VARIABLE macros COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "#define __NR_[a-z0-9_]+" numbers "${macros}")
list(FILTER numbers EXCLUDE REGEX "__NR_(syscalls|arch_specific_syscall)$")
list(SORT numbers)
list(TRANSFORM numbers REPLACE "#define __NR_(.+)" "{__NR_\\1, \"\\1\"},\n")
list(JOIN numbers "" numbers)
file(CONFIGURE OUTPUT call_numbers.inc CONTENT "${numbers}")

bundled_plugin(trace
  SOURCES trace.cpp argument_text.cpp call_printer.cpp call_table.cpp call_tracker.cpp
    capture_options.cpp constants.cpp descriptors.cpp live.cpp replay.cpp selection.cpp
    signatures.cpp summary.cpp
  LINK engine-capture engine-profile engine-tracing fmt::fmt)
target_include_directories(plugin-trace PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

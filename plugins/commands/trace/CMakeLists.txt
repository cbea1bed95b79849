# The numbers of system calls differ by architecture, so they come from the kernel's headers.
function(write_call_numbers header output)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -E -dM -include ${header} -x c /dev/null
    OUTPUT_VARIABLE macros COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "#define __NR_[a-z0-9_]+ [^\n]*" numbers "${macros}")
  list(FILTER numbers EXCLUDE REGEX "__NR_(syscalls|arch_specific_syscall) ")
  list(SORT numbers)
  list(TRANSFORM numbers REPLACE "#define __NR_([a-z0-9_]+) (.*)" "{\\2, \"\\1\"},\n")
  list(JOIN numbers "" numbers)
  file(CONFIGURE OUTPUT ${output} CONTENT "${numbers}")
endfunction()

write_call_numbers(asm/unistd.h call_numbers.inc)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  write_call_numbers(asm/unistd_32.h i386_call_numbers.inc)
endif()

bundled_command(trace perfhost-engine)
target_include_directories(plugin-trace PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
add_subdirectory(bpf)

if(NOT libbpf_FOUND OR NOT BPF_CLANG OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  absent_plugin(bpf-stacks "libbpf-dev and clang, on x86-64 or arm64" "perfhost.stack-copier/1:bpf")
  return()
endif()

# Clang has no system headers for BPF, so it borrows those of the machine that the plugin is for.
list(TRANSFORM CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES PREPEND -idirafter OUTPUT_VARIABLE system_headers)
set(object ${CMAKE_CURRENT_BINARY_DIR}/copier.bpf.o)
add_custom_command(OUTPUT ${object}
  COMMAND ${BPF_CLANG} -target bpf -mcpu=v2 -O2 -g -Wall
          $<$<BOOL:${PERFHOST_WARNINGS_AS_ERRORS}>:-Werror>
          -DTARGET_${CMAKE_SYSTEM_PROCESSOR} -I${PROJECT_SOURCE_DIR}/plugins ${system_headers}
          -MD -MF ${object}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/copier.bpf.c -o ${object}
  DEPENDS copier.bpf.c
  DEPFILE ${object}.d
  COMMENT "Building the BPF program that copies stacks"
  COMMAND_EXPAND_LISTS VERBATIM)

bundled_plugin(bpf-stacks SOURCES loader.cpp LINK PkgConfig::libbpf)
set_source_files_properties(loader.cpp PROPERTIES
  OBJECT_DEPENDS ${object} COMPILE_DEFINITIONS BPF_OBJECT="${object}")

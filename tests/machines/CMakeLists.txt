# These run in a guest, whose kernel they may change as they like, so CTest does not know of them.
add_executable(guest-tests allocations_guest_test.cpp any_guest_test.cpp arm_guest_test.cpp
  ftrace_guest_test.cpp lock_guest_test.cpp x86_guest_test.cpp)
target_link_libraries(guest-tests PRIVATE test-support)

add_executable(as-nobody as_nobody.c)
target_compile_definitions(as-nobody PRIVATE _GNU_SOURCE)
add_executable(exact-loop exact_loop.c)
target_link_options(exact-loop PRIVATE -nostdlib -static)
add_executable(plt-caller plt_caller.c)
target_compile_options(plt-caller PRIVATE -O2 -g -fno-builtin -fno-optimize-sibling-calls)
add_executable(kernel-contender kernel_contender.c)
target_compile_definitions(kernel-contender PRIVATE _GNU_SOURCE)
target_link_options(kernel-contender PRIVATE -pthread)
leave_out_sanitizers(as-nobody exact-loop kernel-contender plt-caller)

add_custom_target(guest-files)
add_dependencies(guest-files perfhost bundled-plugins guest-tests as-nobody exact-loop plt-caller
  kernel-contender awkward-stacks known-counts known-stacks tree-fp tree-optimised)

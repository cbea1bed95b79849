find_package(Threads REQUIRED)
add_executable(contended programs/contended.cpp)
target_compile_options(contended PRIVATE -O2 -g -fno-inline-functions -fno-optimize-sibling-calls
  "$<$<CXX_COMPILER_ID:GNU>:-fno-inline-small-functions;-fno-ipa-icf>")
target_link_libraries(contended PRIVATE Threads::Threads)
leave_out_sanitizers(contended)
add_suite(lock)
add_dependencies(lock-tests contended)

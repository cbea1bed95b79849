find_package(Threads REQUIRED)
add_suite(stores perfhost-host Threads::Threads)
target_compile_definitions(stores-tests PRIVATE
  PLUGIN_FOLDER="${PROJECT_BINARY_DIR}/${PERFHOST_PLUGIN_FOLDER}")

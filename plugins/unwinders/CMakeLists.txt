bundled_plugin(go SOURCES go.cpp)
bundled_plugin(jitdump SOURCES jitdump.cpp)
add_own_folders()

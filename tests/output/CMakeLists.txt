add_library(like-nfs MODULE programs/like_nfs.c)
leave_out_sanitizers(like-nfs)
add_suite(output kernel-iface support nlohmann_json::nlohmann_json)
add_dependencies(output-tests like-nfs)

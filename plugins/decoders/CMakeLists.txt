add_library(x86-trace STATIC x86/block.cpp x86/code_reader.cpp x86/info_words.cpp)
target_include_directories(x86-trace PUBLIC .)
target_link_libraries(x86-trace PUBLIC perfhost::sdk Boost::headers fmt::fmt PRIVATE ${LIBZYDIS})

bundled_plugin(intel-bts SOURCES intel-bts/intel_bts.cpp LINK x86-trace)

add_library(spe-records STATIC arm-spe/data_source.cpp arm-spe/packet.cpp arm-spe/packet_text.cpp
  arm-spe/record.cpp arm-spe/settings.cpp)
target_include_directories(spe-records PUBLIC .)
target_link_libraries(spe-records PUBLIC perfhost::sdk fmt::fmt)
bundled_plugin(arm-spe SOURCES arm-spe/arm_spe.cpp arm-spe/recording.cpp LINK spe-records)

if(LIBIPT)
  bundled_plugin(intel-pt
    SOURCES intel-pt/intel_pt.cpp intel-pt/cycle_reader.cpp intel-pt/events.cpp
            intel-pt/packet_text.cpp
            intel-pt/recording.cpp intel-pt/segment.cpp intel-pt/settings.cpp intel-pt/walker.cpp
            intel-pt/walker_events.cpp
    LINK x86-trace ${LIBIPT})
  # It calls libipt twice for each branch.
  set_source_files_properties(intel-pt/walker.cpp PROPERTIES COMPILE_OPTIONS -fno-plt)
else()
  absent_plugin(intel-pt libipt "decoder/1 1,intel_pt:intel-pt")
endif()

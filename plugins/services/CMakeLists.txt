bundled_plugin(analysis SOURCES analysis.cpp capture.cpp grouping.cpp LINK perfhost-engine)
bundled_plugin(threads SOURCES threads.cpp LINK perfhost-base)
bundled_plugin(labels SOURCES labels.cpp LINK perfhost-engine)
bundled_plugin(disassembly SOURCES disassembly.cpp ipc_meter.cpp LINK perfhost-code)

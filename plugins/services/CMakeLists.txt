bundled_plugin(analysis SOURCES analysis.cpp capture.cpp grouping.cpp LINK perfhost-engine)

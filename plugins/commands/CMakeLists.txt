bundled_plugin(record SOURCES record/record.cpp LINK engine-capture fmt::fmt)
bundled_plugin(report SOURCES report/report.cpp report/statistics.cpp LINK engine-grouping fmt::fmt)
bundled_plugin(script
  SOURCES script/script.cpp script/fields.cpp script/frame_text.cpp script/line_buffer.cpp
          script/sample_printer.cpp
  LINK engine-profile fmt::fmt)

# On the SDK alone.
bundled_plugin(help SOURCES help/help.cpp)
bundled_plugin(plugins SOURCES plugins/plugins.cpp)

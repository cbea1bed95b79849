bundled_plugin(record
  SOURCES record/record.cpp record/aftercare.cpp record/content_options.cpp record/stack_options.cpp
  LINK engine-capture engine-inventory fmt::fmt)
add_library(report-view STATIC report/profile_view.cpp) # The browser has the same options.
target_link_libraries(report-view PUBLIC engine-grouping fmt::fmt)
bundled_plugin(report SOURCES report/report.cpp report/statistics.cpp LINK report-view)
bundled_plugin(script
  SOURCES script/script.cpp script/fields.cpp script/frame_text.cpp script/line_buffer.cpp
          script/sample_printer.cpp script/sample_style.cpp script/detailed_printer.cpp
          script/detail_text.cpp script/event_files.cpp script/line_start.cpp
          script/shown_records.cpp script/source_code.cpp script/trace_text.cpp
          script/trace_views.cpp script/count_printer.cpp
  LINK script-support engine-counts)
bundled_plugin(annotate
  SOURCES annotate/annotate.cpp annotate/listing_tables.cpp annotate/listing_text.cpp
  LINK engine-annotation fmt::fmt)
bundled_plugin(stat
  SOURCES stat/stat.cpp stat/counting_command.cpp stat/event_choice.cpp stat/presenter.cpp
          stat/layout.cpp stat/text_printer.cpp stat/separated_printer.cpp stat/json_printer.cpp
          stat/table_printer.cpp
  LINK engine-capture fmt::fmt nlohmann_json::nlohmann_json)
bundled_plugin(list
  SOURCES list/list.cpp list/entries.cpp list/entry_text.cpp list/pfm_summaries.cpp list/resolved.cpp
  LINK engine-events fmt::fmt nlohmann_json::nlohmann_json)
bundled_plugin(doctor SOURCES doctor/doctor.cpp doctor/checks.cpp doctor/recording_tables.cpp
  LINK engine-capture engine-profile fmt::fmt)
bundled_plugin(config
  SOURCES config/config.cpp config/editing.cpp config/rewriting.cpp
  LINK perfconfig kernel-iface fmt::fmt)
bundled_plugin(evlist SOURCES evlist/evlist.cpp LINK engine-perfdata fmt::fmt)
bundled_plugin(buildid-list SOURCES buildid-list/buildid_list.cpp LINK engine-inventory fmt::fmt)
bundled_plugin(buildid-cache
  SOURCES buildid-cache/buildid_cache.cpp LINK engine-cache engine-inventory fmt::fmt)

# On the SDK alone.
bundled_plugin(diff SOURCES diff/diff.cpp diff/change.cpp diff/comparison.cpp diff/diff_table.cpp
  diff/gate.cpp LINK Boost::headers fmt::fmt)
bundled_plugin(help SOURCES help/help.cpp help/build_options.cpp LINK fmt::fmt)

add_own_folders()

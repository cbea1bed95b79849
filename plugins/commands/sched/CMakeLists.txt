# On the SDK alone.
bundled_plugin(sched
  SOURCES sched.cpp choices.cpp events.cpp tasks.cpp latency.cpp latency_view.cpp map.cpp
          run_queue.cpp timehist.cpp timehist_lines.cpp timehist_summary.cpp
  LINK fmt::fmt)

perfhost_add_plugin(depths depths.cpp)
perfhost_add_plugin(fortran fortran.cpp)
perfhost_add_plugin(markdown markdown.cpp)
perfhost_add_plugin(namespace namespace.cpp)
perfhost_add_plugin(page page.c)
perfhost_add_plugin(ticker ticker.cpp)
perfhost_add_pmu_plugin(acme vendor-events)

add_custom_target(examples DEPENDS acme depths fortran markdown namespace page ticker)

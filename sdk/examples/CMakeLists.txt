perfhost_add_plugin(depths depths.cpp)
perfhost_add_plugin(markdown markdown.cpp)
perfhost_add_plugin(namespace namespace.cpp)
perfhost_add_plugin(page page.c)

add_custom_target(examples DEPENDS depths markdown namespace page)

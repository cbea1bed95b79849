# Reaches the engine through the SDK alone.
bundled_plugin(profile SOURCES profile.cpp hottest.cpp LINK kernel-iface)

# On the SDK alone.
bundled_plugin(profile SOURCES profile.cpp hottest.cpp)

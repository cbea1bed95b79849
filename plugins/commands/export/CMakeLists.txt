# Reaches the engine through the SDK alone.
bundled_plugin(export SOURCES export.cpp format_choice.cpp interruption.cpp LINK kernel-iface)

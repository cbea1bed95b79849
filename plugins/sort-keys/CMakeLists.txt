# Sort keys see the SDK and no engine.
bundled_plugin(code-keys SOURCES code_keys.cpp LINK fmt::fmt)
bundled_plugin(source-keys SOURCES source_keys.cpp LINK fmt::fmt)
bundled_plugin(task-keys SOURCES task_keys.cpp LINK fmt::fmt)

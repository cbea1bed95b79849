# Sort keys see the SDK and no engine.
bundled_plugin(code-keys SOURCES code_keys.cpp LINK fmt::fmt)
bundled_plugin(source-keys SOURCES source_keys.cpp LINK fmt::fmt)
bundled_plugin(task-keys SOURCES task_keys.cpp LINK fmt::fmt)
bundled_plugin(branch-keys SOURCES branch_keys.cpp LINK fmt::fmt)
bundled_plugin(memory-keys SOURCES memory_keys.cpp LINK fmt::fmt)
bundled_plugin(parent-key SOURCES parent_key.cpp)
bundled_plugin(sample-keys SOURCES sample_keys.cpp LINK fmt::fmt)
bundled_plugin(trace-keys SOURCES trace_keys.cpp LINK fmt::fmt)

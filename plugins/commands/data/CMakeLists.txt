bundled_command(data perfhost-scripting format-samples)

bundled_command(ftrace perfhost-code)

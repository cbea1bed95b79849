bundled_command(timechart format-samples)

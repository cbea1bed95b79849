bundled_command(agent perfhost-engine)

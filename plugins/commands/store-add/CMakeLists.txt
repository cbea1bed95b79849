bundled_command(store-add perfhost-engine)

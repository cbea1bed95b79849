bundled_plugin(kvm SOURCES kvm.cpp) # On the SDK alone.

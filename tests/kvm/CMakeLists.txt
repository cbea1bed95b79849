add_suite(kvm)

bpf_plugin(bpf-calls paths.bpf.c "perfhost.path-copier/1:bpf" "perfhost.kernel-enums/1:btf")

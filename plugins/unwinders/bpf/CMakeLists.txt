bpf_plugin(bpf-stacks copier.bpf.c "perfhost.stack-copier/1:bpf")

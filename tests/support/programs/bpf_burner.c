// Loads a BPF program that is attached to nothing, says so, and runs it once it has read a line.
// Only the program's type information has its whole name.
#include <linux/bpf.h>
#include <linux/btf.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int call(enum bpf_cmd command, union bpf_attr* request) {
  const int result = (int)syscall(SYS_bpf, command, request, sizeof(*request));
  memset(request, 0, sizeof(*request));
  return result;
}

enum { steps = 2000 };
static struct bpf_insn code[steps];
static union bpf_attr request;

static const struct {
  struct btf_header header;
  uint32_t types[10];
  char names[32];
} types = {
    {BTF_MAGIC, BTF_VERSION, 0, sizeof(struct btf_header), 0, 40, 40, 32},
    {1, BTF_KIND_INT << 24, 4, 32, 0, BTF_KIND_FUNC_PROTO << 24, 1, 5, BTF_KIND_FUNC << 24, 2},
    "\0int\0multiply_many_times_over"};

int main(void) {
  request.btf = (uintptr_t)&types;
  request.btf_size = sizeof(types);
  const int btf = call(BPF_BTF_LOAD, &request);

  for (int step = 0; step < steps; ++step)
    code[step] = (struct bpf_insn){.code = BPF_ALU64 | (step == 0 ? BPF_MOV : BPF_MUL), .imm = 7};
  code[steps - 1] = (struct bpf_insn){.code = BPF_JMP | BPF_EXIT};
  const struct bpf_func_info function = {0, 3};
  request.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
  request.insns = (uintptr_t)code;
  request.insn_cnt = steps;
  request.license = (uintptr_t)"";
  request.prog_btf_fd = btf;
  request.func_info = (uintptr_t)&function;
  request.func_info_rec_size = sizeof(function);
  request.func_info_cnt = 1;
  const int program = call(BPF_PROG_LOAD, &request);
  if (btf < 0 || program < 0) return 1;

  puts("loaded");
  fflush(stdout);
  if (getchar() == EOF) return 0;
  const char packet[64] = {0};
  request.test.prog_fd = program;
  request.test.data_in = (uintptr_t)packet;
  request.test.data_size_in = sizeof(packet);
  request.test.repeat = 50000;
  return call(BPF_PROG_TEST_RUN, &request) != 0;
}

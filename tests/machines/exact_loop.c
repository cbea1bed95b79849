// Executes 200,000,000 instructions, and at most five more to start and to end.
#if defined(__aarch64__)
__asm__(
    ".globl _start\n_start:\n"
    "  ldr x0, =100000000\n"
    "1: subs x0, x0, 1\n"
    "  b.ne 1b\n"
    "  mov x8, 93\n"
    "  svc 0\n");
#elif defined(__x86_64__)
__asm__(
    ".globl _start\n_start:\n"
    "  mov $100000000, %edi\n"
    "1: dec %edi\n"
    "  jnz 1b\n"
    "  mov $60, %eax\n"
    "  syscall\n");
#endif

typedef int not_an_empty_file;

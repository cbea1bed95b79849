/* For aarch64, without a C library. Three calls deep, it writes its 33 registers and then its stack
 * to standard output, as the kernel would put them in a sample. */
static unsigned long registers[33];
static unsigned long stack_end;

__attribute__((always_inline)) static inline void call(long number, long a, const void* b, long c) {
  register long x8 __asm__("x8") = number;
  register long x0 __asm__("x0") = a;
  register const void* x1 __asm__("x1") = b;
  register long x2 __asm__("x2") = c;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
}

__attribute__((noinline)) void leaf(void) {
  __asm__ volatile("mov %0, x29\n mov %1, x30\n mov %2, sp\n adr %3, ."
                   : "=&r"(registers[29]), "=&r"(registers[30]), "=&r"(registers[31]),
                     "=&r"(registers[32]));
  call(64, 1, registers, sizeof(registers));
  call(64, 1, (const void*)registers[31], (long)(stack_end - registers[31]));
}

__attribute__((noinline)) void middle(void) {
  volatile char bytes[300];
  bytes[0] = 1;
  leaf();
  bytes[1] = bytes[0];
}

__attribute__((noinline)) void outer(void) {
  middle();
  __asm__ volatile("");
}

void start(void) {
  __asm__ volatile("add %0, sp, 64" : "=r"(stack_end));
  outer();
  call(93, 0, 0, 0);
}

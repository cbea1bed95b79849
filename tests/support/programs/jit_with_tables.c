/* A JIT for x86-64 whose code keeps no frame pointer, and whose jitdump has unwinding tables. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { code_size = 16, table_size = 48 };

static FILE* dump;

static void put(uint64_t number, size_t size) { fwrite(&number, size, 1, dump); }

static void put_time(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  put((uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec, 8);
}

static void start_record(uint32_t kind, size_t size) {
  put(kind, 4);
  put(16 + size, 4);
  put_time();
}

static void put_table(uint8_t frame) {
  /* At a function's entry, the return address is all that is on its stack. */
  put(20, 4);
  put(0, 4);
  fwrite("\1zR\0\1\x78\x10\1\x1b\x0c\7\x8\x90\1\0", 16, 1, dump);
  /* The frame is there from the fourth byte of the code to the thirteenth. */
  put(20, 4);
  put(28, 4);
  put((uint32_t)-(code_size + 32), 4);
  put(code_size, 4);
  fwrite((uint8_t[8]){0, 0x44, 0x0e, (uint8_t)(frame + 8), 0x49, 0x0e, 8}, 8, 1, dump);
}

static void generate(uint8_t* code, const char* name, uint8_t frame) {
  static uint64_t index;
  /* sub $frame,%rsp; 1: sub $1,%edi; jne 1b; add $frame,%rsp; ret */
  const uint8_t bytes[code_size] = {0x48, 0x83, 0xec, frame, 0x83, 0xef,  1,
                                    0x75, 0xfb, 0x48, 0x83,  0xc4, frame, 0xc3};
  memcpy(code, bytes, code_size);
  start_record(4, 24 + table_size);
  put(table_size, 8);
  put(0, 8);
  put(0, 8);
  put_table(frame);
  start_record(0, 40 + strlen(name) + 1 + code_size);
  put((uint64_t)getpid() << 32 | (uint64_t)getpid(), 8);
  put((uintptr_t)code, 8);
  put((uintptr_t)code, 8);
  put(code_size, 8);
  put(index++, 8);
  fwrite(name, strlen(name) + 1, 1, dump);
  fwrite(bytes, code_size, 1, dump);
  fflush(dump);
}

__attribute__((noinline)) void run(const uint8_t* code) {
  void (*function)(int);
  memcpy((void*)&function, (const void*)&code, sizeof(code));
  for (const clock_t end = clock() + CLOCKS_PER_SEC / 6; clock() < end;) function(1000000);
}

int main(void) {
  char path[32];
  snprintf(path, sizeof(path), "jit-%d.dump", getpid());
  dump = fopen(path, "w+");
  const uint32_t header[] = {0x4a695444, 1, 40, 62, 0, (uint32_t)getpid()};
  fwrite(header, sizeof(header), 1, dump);
  put_time();
  put(0, 8);
  fflush(dump);
  if (mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED) return 1;
  uint8_t* code =
      mmap(NULL, 1, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  generate(code, "small_frame", 24);
  run(code);
  generate(code, "large_frame", 104);
  run(code);
  return 0;
}

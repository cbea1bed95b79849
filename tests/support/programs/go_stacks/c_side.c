// go:build cgo

#include <pthread.h>

void callback(void);

static volatile long sink;

__attribute__((noinline)) void c_inner(void) {
  for (long turn = 0; turn < 100000; ++turn) sink += turn;
}

void c_outer(void) {
  c_inner();
  callback();
  ++sink;
}

__attribute__((noinline)) void* c_thread(void* unused) {
  volatile char bytes[8000];
  bytes[0] = 0;
  for (int turn = 0; turn < 100; ++turn) callback();
  return bytes[0] != 0 ? NULL : unused;
}

void c_start_thread(void) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, c_thread, NULL) == 0) pthread_join(thread, NULL);
}

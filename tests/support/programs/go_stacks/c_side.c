// go:build cgo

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

// Functions with frames of many shapes. It needs no header, so it builds for any CPU, and never
// runs.
long elsewhere(long, ...);
void fill(void*, long);
_Noreturn void abort(void);
_Noreturn void fail(long);

__attribute__((noinline)) static _Noreturn void die(long code) {
  elsewhere(code, code);
  abort();
}

long leaf(const long* numbers, long count) {
  long sum = 0;
  while (count-- != 0) sum = sum * 31 + numbers[count];
  return sum;
}

long saves_only_if_needed(long a, long b, long c) {
  if (a == 0) return b;
  const long d = elsewhere(a);
  const long e = elsewhere(b, d);
  if (e < 0) die(e);
  return elsewhere(c, a, b, c, d, e, a, b, c, d, e) + a * b + c * d + e;
}

long has_a_large_frame(long count) {
  char bytes[70000];
  fill(bytes, count);
  if (bytes[count] == 0) fail(count);
  return bytes[1];
}

long has_an_array_of_any_size(long count) {
  long numbers[count];
  fill(numbers, count);
  return leaf(numbers, count) + elsewhere(numbers[0]);
}

long realigns(long count) {
  _Alignas(128) char bytes[128];
  fill(bytes, count);
  return bytes[count] + count;
}

long switches(long value, long (*then)(long)) {
  switch (elsewhere(value)) {
    case 0:
      return then(value);
    case 1:
      return elsewhere(1, value) + value;
    case 2:
      die(value);
    case 3:
      return realigns(value) * value;
    case 4:
      fail(elsewhere(4));
    case 6:
      return has_a_large_frame(value);
    default:
      return 0;
  }
}

_Noreturn void serves(long (*handler)(long), long value) {
  for (;;) value += handler(elsewhere(value));
}

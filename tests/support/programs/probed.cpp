// Functions, variables and markers whose values are known at each call.
#include <sys/sdt.h>

#include <cstdlib>

volatile long sink;
int rounds = 3;

struct Item {
  const char* name;
  int sizes[3];
  unsigned low : 3;
  unsigned high : 5;
  Item* next;
};

extern "C" __attribute__((noinline)) int scale(int value, long factor) {
  sink = value;
  sink = factor;  // The middle of scale.
  return value * static_cast<int>(factor);
}

extern "C" __attribute__((noinline)) void inspect(Item* item) {
  asm volatile("" : : "r"(item) : "memory");
}

inline __attribute__((always_inline)) void folded(int amount) { sink = sink + amount; }

namespace shop {

struct Cart {
  int total = 0;
  __attribute__((noinline)) void add(int price) { total += price; }
  __attribute__((noinline)) void add(const char* code) { total += *code; }
};

template <typename Number>
__attribute__((noinline)) void keep(Number number) {
  sink = number;
}

}  // namespace shop

int main() {
  shop::Cart cart;
  for (int round = 0; round < rounds; ++round) {
    const int value = round - 1;
    sink = scale(value, rounds + 7L);
    cart.add(value + 5);
    DTRACE_PROBE2(shop, sale, value, rounds);
  }
  cart.add(sink != 0 ? "x" : "y");
  folded(11);
  shop::keep(rounds);
  shop::keep(static_cast<long>(rounds));
  folded(22);
  char name[] = "second";
  Item last = {name, {4, 5, 6}, 1, 2, nullptr};
  Item first = {nullptr, {1, -2, 3}, 5, 17, &last};
  inspect(&first);
  void* volatile block = std::malloc(12345);
  std::free(block);
  return cart.total == 0 ? 1 : 0;
}

// Something to profile: two ways to count the primes below a limit.
#include <cstdio>
#include <vector>

namespace primes {

[[gnu::noinline]] int count_by_division(int limit) {
  const auto is_prime = [](int number) {
    for (int divisor = 2; divisor * divisor <= number; ++divisor) {
      if (number % divisor == 0) return false;
    }
    return true;
  };
  int count = 0;
  for (int number = 2; number < limit; ++number) count += is_prime(number) ? 1 : 0;
  return count;
}

[[gnu::noinline]] int count_by_sieve(int limit) {
  std::vector<char> marks(limit);
  char* is_composite = marks.data();
  int count = 0;
  for (int number = 2; number < limit; ++number) {
    if (is_composite[number] != 0) continue;
    ++count;
    for (int multiple = 2 * number; multiple < limit; multiple += number) {
      is_composite[multiple] = 1;
    }
  }
  return count;
}

}  // namespace primes

int main() {
  std::printf("%d primes by division\n", primes::count_by_division(3'000'000));
  std::printf("%d primes by sieve\n", primes::count_by_sieve(20'000'000));
}

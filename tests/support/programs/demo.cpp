// Something to profile: three threads that count primes, sort numbers and count words.
#include <pthread.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace demo {

bool is_prime(int number) {
  for (int divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return false;
  }
  return true;
}

[[gnu::noinline]] int count_by_division(int limit) {
  int count = 0;
  for (int number = 2; number < limit; ++number) count += is_prime(number) ? 1 : 0;
  return count;
}

[[gnu::noinline]] int count_by_sieve(int limit) {
  std::vector<char> is_composite(limit);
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

[[gnu::noinline]] std::vector<unsigned> random_numbers(std::size_t count) {
  std::minstd_rand random(count);
  std::vector<unsigned> numbers(count);
  std::generate(numbers.begin(), numbers.end(), random);
  return numbers;
}

[[gnu::noinline]] void sort_numbers() {
  pthread_setname_np(pthread_self(), "sorter");
  auto numbers = random_numbers(3'000'000);
  std::sort(numbers.begin(), numbers.end());
  std::printf("the median is %u\n", numbers[numbers.size() / 2]);
}

[[gnu::noinline]] void count_words() {
  pthread_setname_np(pthread_self(), "words");
  std::map<std::string, int> counts;
  for (const unsigned number : random_numbers(500'000)) {
    ++counts["a rather long word " + std::to_string(number % 20'000)];
  }
  std::printf("%zu distinct words\n", counts.size());
}

}  // namespace demo

int main() {
  std::thread words(demo::count_words);
  std::printf("%d primes by division\n", demo::count_by_division(1'500'000));
  std::thread sorter(demo::sort_numbers);
  std::printf("%d primes by sieve\n", demo::count_by_sieve(15'000'000));
  words.join();
  sorter.join();
}

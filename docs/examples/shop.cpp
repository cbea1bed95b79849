// The program that the guides profile. Four clerks take orders, with one flaw for each guide.
//
//   g++ -O2 -g -pthread shop.cpp -o shop     Add -DINDEXED to fix the slow search.
//   ./shop [ORDERS]                          Each clerk takes that many, 400 by default.
#include <pthread.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

using namespace std::chrono_literals;

struct Product {
  int id;
  int price;
};

std::vector<Product> catalog;
std::mutex ledger_lock;
std::vector<std::string*> ledger;

[[gnu::noinline]] const Product& find_product(int id) {
#ifdef INDEXED
  return catalog[id];
#else
  for (const auto& product : catalog) {
    if (product.id == id) return product;
  }
  std::abort();
#endif
}

[[gnu::noinline]] int price_basket(int order) {
  int total = 0;
  for (int item = 1; item <= 40; ++item) total += find_product(order % 997 * item).price;
  return total;
}

[[gnu::noinline]] std::vector<char> format_receipt(int total) {
  std::vector<char> receipt(64000);
  for (std::size_t at = 0; at < receipt.size(); at += 8)
    std::to_chars(&receipt[at], &receipt[at + 7], total + at);
  return receipt;
}

// The sleeps stand for a slow server and a slow disk.
[[gnu::noinline]] void ask_bank() { std::this_thread::sleep_for(30ms); }

[[gnu::noinline]] std::size_t write_ledger(const std::vector<char>& receipt) {
  const std::scoped_lock lock(ledger_lock);
  ledger.push_back(new std::string(receipt.data(), 8000));
  std::this_thread::sleep_for(300us);
  return ledger.size();
}

[[gnu::noinline]] std::size_t take_order(int order) {
  const int total = price_basket(order);
  if (order % 50 == 0) ask_bank();
  return write_ledger(format_receipt(total));
}

void work_as_clerk(int orders) {
  pthread_setname_np(pthread_self(), "clerk");
  for (int order = 1; order <= orders; ++order) take_order(order * 7);
}

int main(int argc, char** argv) {
  const int orders = argc > 1 ? std::stoi(argv[1]) : 400;
  for (int id = 0; id < 40000; ++id) catalog.push_back({id, id % 90});
  std::vector<std::thread> clerks(4);
  std::generate(clerks.begin(), clerks.end(), [&] { return std::thread(work_as_clerk, orders); });
  for (auto& clerk : clerks) clerk.join();
  std::printf("%zu orders\n", ledger.size());
}

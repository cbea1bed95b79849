// Programs that do little but allocate. Usage: allocating tree|documents|loop SCALE
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <string>

namespace {

// A cache of 10,000 strings, whose entries are replaced at random.
std::size_t tree(int scale) {
  std::map<std::string, std::string> cache;
  std::minstd_rand dice;  // NOLINT(cert-msc32-c, cert-msc51-cpp): each run does the same work.
  for (long left = scale * 100'000L; left != 0; --left) {
    const auto key = "the key of entry " + std::to_string(dice() % 20'000);
    if (cache.erase(key) == 0) cache.emplace(key, std::string(dice() % 400, 'x'));
  }
  return cache.size();
}

std::size_t documents(int scale) {
  nlohmann::json document;
  for (int index = 0; index < 1000; ++index)
    document.push_back({{"name", "a name that is not short"}, {"sizes", {index, 2, 3}}});
  const auto text = document.dump();
  std::size_t count = 0;
  for (int left = scale * 30; left != 0; --left) count += nlohmann::json::parse(text).size();
  return count;
}

// The worst case: nothing but the allocator's quickest path.
std::size_t loop(int scale) {
  void* volatile block = nullptr;
  for (long left = scale * 4'000'000L; left != 0; --left) {
    block = std::malloc(64);
    std::free(block);
  }
  return 1;
}

}  // namespace

int main(int count, char** words) try {
  if (count != 3) return 2;
  const std::string kind = words[1];
  const auto work = kind == "tree" ? tree : kind == "documents" ? documents : loop;
  const auto start = std::chrono::steady_clock::now();
  const std::size_t result = work(std::stoi(words[2]));
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  std::printf("took %.4f s, and %.4f s of CPU time\n", took.count(),
              static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  return result == 0;
} catch (const std::exception&) {
  return 1;
}

// Two threads of templated, recursive C++, for as many seconds as the argument says. Its stacks are
// deep and many, and much of its code is inlined.
#include <algorithm>
#include <chrono>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <random>
#include <regex>
#include <string>
#include <thread>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;
using nlohmann::json;

json grow_order(std::minstd_rand& random, int depth) {
  json order = {{"article", "part-" + std::to_string(random() % 5000)},
                {"price", static_cast<double>(random() % 10000) / 100}};
  for (auto parts = depth == 0 ? 0 : random() % 4; parts != 0; --parts) {
    order["parts"].push_back(grow_order(random, depth - 1));
  }
  return order;
}

void add_prices(const json& order, const std::regex& wanted, std::map<std::string, double>& sums) {
  const auto& article = order.at("article").get_ref<const std::string&>();
  if (std::regex_match(article, wanted)) sums[article] += order.at("price").get<double>();
  if (!order.contains("parts")) return;
  for (const auto& part : order.at("parts")) add_prices(part, wanted, sums);
}

std::size_t settle_orders(unsigned seed, Clock::time_point end) {
  std::minstd_rand random(seed);
  const std::regex wanted("[a-z]+-[0-9]*[13579]");
  std::size_t articles = 0;
  while (Clock::now() < end) {
    std::map<std::string, double> sums;
    add_prices(json::parse(grow_order(random, 6).dump()), wanted, sums);
    std::vector<std::pair<std::string, double>> ranking(sums.begin(), sums.end());
    std::ranges::sort(ranking, {}, &std::pair<std::string, double>::second);
    articles += ranking.size();
  }
  return articles;
}

}  // namespace

int main(int argc, char** argv) try {
  const auto end = Clock::now() + std::chrono::seconds(argc > 1 ? std::stoi(argv[1]) : 1);
  const std::jthread other(settle_orders, 1, end);
  return settle_orders(2, end) == 0 ? 1 : 0;
} catch (const std::exception&) {
  return 2;
}

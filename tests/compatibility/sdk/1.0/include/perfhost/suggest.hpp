// Helps with a mistyped name.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost {

// The edits that turn one word into the other. Swapping neighbours is one, and case is free.
inline std::size_t edit_distance(std::string_view from, std::string_view to) {
  const auto same = [](char a, char b) {
    return std::tolower(static_cast<unsigned char>(a)) ==
           std::tolower(static_cast<unsigned char>(b));
  };
  std::vector cost(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t i = 0; i <= from.size(); ++i) {
    for (std::size_t j = 0; j <= to.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (same(from[i - 1], to[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same(from[i - 1], to[j - 2]) && same(from[i - 2], to[j - 1])) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

// Up to five names that are near `typed` or start with it, the nearest first.
inline std::vector<std::string> nearest_names(std::string_view typed,
                                              const std::vector<std::string>& names) {
  const std::size_t reach = std::clamp<std::size_t>((typed.size() + 1) / 3, 1, 3);
  std::vector<std::pair<std::size_t, std::string>> ranked;
  for (const auto& name : names) {
    if (typed.size() > name.size() + reach) continue;
    if (name.size() > typed.size() + reach && !name.starts_with(typed)) continue;
    const std::size_t distance = edit_distance(typed, name);
    if (distance <= reach || name.starts_with(typed)) ranked.emplace_back(distance, name);
  }
  std::ranges::sort(ranked);
  std::vector<std::string> nearest;
  for (auto& [distance, name] : ranked) {
    if (nearest.size() < 5) nearest.push_back(std::move(name));
  }
  return nearest;
}

// "unknown NOUN 'typed'", then the nearest names, or all of them if none is near and they are few.
inline std::string unknown_name_message(std::string_view noun, std::string_view typed,
                                        const std::vector<std::string>& names) {
  const auto joined = [](const std::vector<std::string>& words) {
    std::string text;
    for (const auto& word : words) text += (text.empty() ? "" : ", ") + word;
    return text;
  };
  auto message = "unknown " + std::string(noun) + " '" + std::string(typed) + "'";
  if (const auto nearest = nearest_names(typed, names); !nearest.empty()) {
    return message + ". Did you mean: " + joined(nearest) + "?";
  }
  if (!names.empty() && names.size() <= 30) return message + ". Known: " + joined(names);
  return message;
}

}  // namespace perfhost

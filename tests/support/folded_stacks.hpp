#pragma once

#include <regex.h>

#include "support/sandbox.hpp"

namespace perfhost::test {

// The stacks of a recording, each as "root;...;leaf;", and how many samples have them.
class FoldedStacks {
 public:
  static constexpr auto command =
      "perfhost script --no-inline -F ip,sym | awk -v RS= -F '\\n' '{ stack = \"\"; "
      "for (i = NF; i > 0; --i) { sub(/^[ \\t]*[0-9a-f]+ /, \"\", $i); stack = stack $i \";\" } "
      "++count[stack] } END { for (stack in count) print count[stack], stack }'";

  explicit FoldedStacks(const Lines& lines) {
    for (const auto& line : lines) counts_[line.substr(line.find(' ') + 1)] += std::stol(line);
  }

  // Both take an extended regular expression.
  FoldedStacks with(const std::string& pattern) const { return chosen(pattern, true); }
  FoldedStacks without(const std::string& pattern) const { return chosen(pattern, false); }

  long samples() const {
    long all = 0;
    for (const auto& [stack, count] : counts_) all += count;
    return all;
  }

  friend std::ostream& operator<<(std::ostream& out, const FoldedStacks& stacks) {
    for (int left = 12; const auto& [stack, count] : stacks.counts_) {
      if (left-- > 0) out << "\n" << count << " " << stack.substr(0, 600);
    }
    return out;
  }

 private:
  FoldedStacks chosen(const std::string& pattern, bool is_wanted) const {
    regex_t compiled{};
    EXPECT_EQ(regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NOSUB), 0) << pattern;
    auto rest = *this;
    std::erase_if(rest.counts_, [&](const auto& each) {
      return (regexec(&compiled, each.first.c_str(), 0, nullptr, 0) == 0) != is_wanted;
    });
    regfree(&compiled);
    return rest;
  }

  Counts counts_;
};

// Of the samples whose stacks match `some`, there are enough, and at most that share fail to match
// `all`.
inline void expect_stacks(const FoldedStacks& stacks, const std::string& some,
                          const std::string& all, double may_fail = 0, long enough = 10) {
  const auto chosen = stacks.with(some);
  const auto wrong = chosen.without(all);
  EXPECT_GE(chosen.samples(), enough) << some << stacks;
  EXPECT_LE(static_cast<double>(wrong.samples()), may_fail * static_cast<double>(chosen.samples()))
      << some << " but not " << all << wrong;
}

}  // namespace perfhost::test

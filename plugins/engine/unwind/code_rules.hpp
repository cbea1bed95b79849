#pragma once

#include "engine/unwind/rule_inference.hpp"

namespace perfhost::unwind {

// The rules that a program's instructions give, where its tables have none or a misleading one.
class CodeRules {
 public:
  // The code must outlive it.
  explicit CodeRules(const MachineCode& code)
      : code_(code), callees_(code), inference_(code, callees_) {}
  CodeRules(const CodeRules&) = delete;
  CodeRules& operator=(const CodeRules&) = delete;

  // For an instruction that was interrupted, or for the call that returns to that address.
  std::optional<Rule> rule_at(std::uint64_t address, bool is_return);

  // Whether a table's rule may mislead. Checking them all would touch every page of code.
  static bool is_doubtful(const Rule& in_table, bool is_return, const Architecture& architecture);
  // Gives such a rule back, or a better one. Its row of the table starts at `row_start`.
  Rule check(Rule in_table, std::uint64_t row_start, std::uint64_t address, bool is_return);

 private:
  bool may_miss_pushes(std::uint64_t row_start, std::uint64_t address) const;
  bool is_in_entry_code(std::uint64_t address);
  Rule outermost() const;

  const MachineCode& code_;
  Callees callees_;
  RuleInference inference_;
  std::optional<std::vector<std::uint64_t>> entry_code_;
};

}  // namespace perfhost::unwind

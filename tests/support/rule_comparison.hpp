// Compares the rules that are read from a file's instructions with those in its tables.
#pragma once

#include <algorithm>

#include "engine/unwind/call_frame_info.hpp"
#include "engine/unwind/code_rules.hpp"

namespace perfhost::test {

enum class Verdict : std::uint8_t { right, unknown, wrong_frame, wrong_register };

class RuleComparison {
 public:
  struct Place {
    std::uint64_t address;
    bool is_return;
  };

  // The file must have a .text section. Its symbols are used, as they would be without tables.
  RuleComparison(const std::string& path, const unwind::Architecture& cpu)
      : tables_({.runtime_path = path}, cpu),
        cpu_(tables_.architecture()),
        text_(tables_.file()->section(".text")->header),
        image_(*tables_.file()),
        code_{image_, cpu_, *unwind::find_instruction_set(cpu_)},
        rules_(code_) {}

  // Each instruction and each return address that has a plain rule in a table, but no padding.
  std::vector<Place> places() {
    std::vector<Place> all;
    for (std::uint64_t at = text_.sh_addr; at < text_.sh_addr + text_.sh_size;) {
      const auto instruction = code_.at(at);
      if (instruction.flow != unwind::Flow::padding && instruction.flow != unwind::Flow::trap)
        all.push_back({at, false});
      at += instruction.length != 0 ? instruction.length : 1;
      if (instruction.flow == unwind::Flow::call) all.push_back({at, true});
    }
    return all;
  }

  std::optional<unwind::Rule> in_table(Place place) {
    return tables_.rule_at(place.address - (place.is_return ? 1 : 0) - text_.sh_addr +
                           text_.sh_offset);
  }
  std::optional<unwind::Rule> inferred(Place place) {
    return rules_.rule_at(place.address, place.is_return);
  }

  // Nothing if the table has no rule, or one that cannot be compared.
  std::optional<Verdict> judge(Place place) {
    const auto truth = in_table(place);
    if (!truth || !truth->base_expression.empty() || truth->is_outermost) return std::nullopt;
    const auto rule = inferred(place);
    if (!rule) return Verdict::unknown;
    if (rule->is_outermost) return Verdict::wrong_frame;
    // Either pointer may find the frame. Only running the code tells if both find the same one.
    if (!rule->base_expression.empty()) return std::nullopt;
    const bool has_same_base = rule->base_register == truth->base_register;
    if (has_same_base && rule->base_offset != truth->base_offset) return Verdict::wrong_frame;
    if (!agrees(*rule, *truth, truth->return_register, place)) return Verdict::wrong_frame;
    const bool all_agree = std::ranges::all_of(
        cpu_.callee_saved, [&](unsigned number) { return agrees(*rule, *truth, number, place); });
    return all_agree ? Verdict::right : Verdict::wrong_register;
  }

 private:
  static std::optional<std::uint64_t> slot_of(const unwind::Rule& rule, unsigned number) {
    const auto saved = std::ranges::find(rule.registers, number, &unwind::RegisterRule::number);
    const bool has_slot =
        saved != rule.registers.end() && saved->kind == unwind::RegisterRule::Kind::saved_at_offset;
    return has_slot ? std::optional(saved->offset) : std::nullopt;
  }

  // In a prologue or an epilogue, a value is both in its slot and in its register, and a table may
  // name either. A call is in neither.
  static bool agrees(const unwind::Rule& rule, const unwind::Rule& truth, unsigned number,
                     Place place) {
    const auto ours = slot_of(rule, number);
    const auto theirs = slot_of(truth, number);
    return ours == theirs || (!place.is_return && (!ours || !theirs));
  }

  unwind::CallFrameInfo tables_;
  const unwind::Architecture& cpu_;
  GElf_Shdr text_;
  unwind::CodeImage image_;
  unwind::MachineCode code_;
  unwind::CodeRules rules_;
};

}  // namespace perfhost::test

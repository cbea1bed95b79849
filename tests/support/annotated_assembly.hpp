// Assembly that says, beside each instruction, which unwinding rule it should have.
#pragma once

#include <fmt/format.h>

#include <sstream>

#include "engine/unwind/binary_rules.hpp"
#include "support/sandbox.hpp"

namespace perfhost::test {

class AnnotatedAssembly : public Sandbox {
 protected:
  AnnotatedAssembly(std::string target, const unwind::Architecture& cpu)
      : target_(std::move(target)), cpu_(cpu) {}

  // "// RULE" is for that instruction when it is interrupted. "// returns: RULE" is for the address
  // after it as a return address. The program has no function symbols unless it says so.
  void expect_rules(const std::string& assembly) const {
    std::string labelled;
    Lines annotated;
    std::istringstream lines(assembly);
    for (std::string line; std::getline(lines, line);) {
      const auto code = line.substr(0, line.find("// ")) + "\n";
      const auto label = fmt::format("place{}:\n", annotated.size());
      if (code.size() <= line.size()) annotated.push_back(line);
      labelled += code.size() > line.size() ? code : is_return(line) ? code + label : label + code;
    }
    write("code.s", labelled);
    output_of("clang -nostdlib -static -fuse-ld=lld code.s -o code --target=" + target_);
    unwind::BinaryRules rules({.runtime_path = folder / "code"},
                              cpu_.machine == EM_386 ? unwind::x86_64::architecture() : cpu_);
    ASSERT_EQ(&rules.architecture(), &cpu_);
    const auto offsets = offsets_of_labels();
    for (std::size_t index = 0; index < annotated.size(); ++index) {
      const auto& line = annotated[index];
      const auto expected = line.substr(line.find("// ") + (is_return(line) ? 12 : 3));
      const auto offset = offsets.at(fmt::format("place{}", index));
      EXPECT_EQ(describe(rules.rule_at(offset, is_return(line))), expected) << line;
    }
  }

  // By name, as offsets in the file that was last built.
  std::map<std::string, std::uint64_t> offsets_of_labels() const {
    const auto text = symbols::ElfFile::open(folder / "code").value().section(".text")->header;
    std::map<std::string, std::uint64_t> offsets;
    for (const auto& line : lines_of("nm code"))
      offsets[line.substr(line.rfind(' ') + 1)] =
          std::strtoull(line.c_str(), nullptr, 16) - text.sh_addr + text.sh_offset;
    return offsets;
  }

 private:
  static bool is_return(const std::string& line) {
    return line.find("// returns: ") != std::string::npos;
  }

  std::string name_of(std::uint64_t number) const {
    if (number == cpu_.stack_pointer) return "sp";
    if (number == cpu_.frame_pointer) return "fp";
    return number == cpu_.program_counter ? "pc" : fmt::format("r{}", number);
  }

  std::string place(std::uint64_t base, std::uint64_t offset) const {
    return fmt::format("{}{:+}", name_of(base), static_cast<std::int64_t>(offset));
  }

  std::string describe(const unwind::RegisterRule& rule) const {
    using Kind = unwind::RegisterRule::Kind;
    const auto name = name_of(rule.number);
    if (rule.kind == Kind::saved_at_offset)
      return fmt::format("{}@{}", name, static_cast<std::int64_t>(rule.offset));
    if (rule.expression.empty()) return name + "=?";
    return name + (rule.kind == Kind::saved_at_expression ? "@" : "=") +
           place(rule.expression[0].first, rule.expression[0].second);
  }

  // The frame address, then each register but a return address where a call leaves it.
  std::string describe(const std::optional<unwind::Rule>& rule) const {
    if (!rule || rule->is_outermost) return rule ? "root" : "none";
    const auto& base = rule->base_expression;
    auto text = base.empty() ? place(rule->base_register, rule->base_offset)
                             : "[" + place(base[0].first, base[0].second) + "]";
    for (const auto& each : rule->registers) {
      const bool is_usual =
          each.number == cpu_.program_counter && each.offset + cpu_.word_size == 0;
      const bool matters = each.number == cpu_.program_counter || each.number == cpu_.frame_pointer;
      if (rule->is_signal_frame ? matters : !is_usual) text += " " + describe(each);
    }
    if (rule->is_signal_frame) text += " signal";
    if (rule->keeps_frame_pointer) text += " chained";
    if (rule->outermost_if_zero) text += " or root";
    return text;
  }

  std::string target_;
  const unwind::Architecture& cpu_;
};

}  // namespace perfhost::test

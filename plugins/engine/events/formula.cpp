#include "engine/events/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "engine/events/syntax.hpp"

namespace perfhost::events {
namespace {

constexpr int deepest_nesting = 200;

struct Operator {
  std::string_view spelling;
  Operation operation;
  int level;  // A higher one binds tighter. For a function, the number of its operands.
};

constexpr auto binary_operators = std::to_array<Operator>({{"|", Operation::bit_or, 0},
                                                           {"^", Operation::bit_xor, 1},
                                                           {"&", Operation::bit_and, 2},
                                                           {"<", Operation::less, 3},
                                                           {">", Operation::greater, 3},
                                                           {"+", Operation::add, 4},
                                                           {"-", Operation::subtract, 4},
                                                           {"*", Operation::multiply, 5},
                                                           {"/", Operation::divide, 5},
                                                           {"%", Operation::remainder, 5}});

constexpr auto functions = std::to_array<Operator>({{"min", Operation::minimum, 2},
                                                    {"max", Operation::maximum, 2},
                                                    {"d_ratio", Operation::ratio, 2},
                                                    {"has_event", Operation::has_event, 0},
                                                    {"source_count", Operation::source_count, 0},
                                                    {"strcmp_cpuid_str", Operation::is_cpu, 0}});

class FormulaParser {
 public:
  explicit FormulaParser(std::string_view text) : rest_(text) {}

  Formula parse() {
    choice();
    if (skip_blanks(); !rest_.empty()) throw Mistake(rest_, "expected an operator or the end");
    return std::move(steps_);
  }

 private:
  std::size_t choice() {
    const std::size_t value = binary(0);
    if (!take_word("if")) return value;
    const std::size_t condition = binary(0);
    if (!take_word("else")) throw Mistake(rest_, "expected 'else'");
    return add({Operation::choose, {condition, value, nested(&FormulaParser::choice)}});
  }

  std::size_t binary(int lowest_level) {
    std::size_t left = operand();
    for (;;) {
      skip_blanks();
      const auto* next =
          std::ranges::find(binary_operators, rest_.substr(0, 1), &Operator::spelling);
      if (next == binary_operators.end() || next->level < lowest_level) return left;
      rest_.remove_prefix(1);
      left = add({next->operation, {left, binary(next->level + 1)}});
    }
  }

  std::size_t operand() {
    if (take('-')) return add({Operation::negate, {nested(&FormulaParser::operand)}});
    if (take('(')) {
      const std::size_t inner = nested(&FormulaParser::choice);
      expect(')');
      return inner;
    }
    if (take('#')) return add({.operation = Operation::constant, .name = name()});
    if (take_word("NaN")) return add({.number = NAN});
    if (const auto value = number()) return add({.number = *value});
    const auto start = rest_;
    auto word = name();
    if (!take('(')) return add({.operation = Operation::name, .name = std::move(word)});
    const auto* function = std::ranges::find(functions, word, &Operator::spelling);
    if (function == functions.end()) throw Mistake(start, "unknown function '" + word + "'");
    return call(*function);
  }

  std::size_t call(const Operator& function) {
    Step step{function.operation};
    if (function.level == 0) step.name = name();
    for (int index = 0; index < function.level; ++index) {
      if (index != 0) expect(',');
      step.operands.push_back(nested(&FormulaParser::choice));
    }
    expect(')');
    return add(std::move(step));
  }

  // A name may start with digits too: the longer reading wins.
  std::optional<double> number() {
    const auto word = rest_.substr(0, word_length());
    if (word.empty() || std::isalpha(static_cast<unsigned char>(word.front())) != 0) return {};
    if (const auto integer = to_number(word)) {
      rest_.remove_prefix(word.size());
      return static_cast<double>(*integer);
    }
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    const auto length = static_cast<std::size_t>(end - rest_.data());
    if (error != std::errc() || length < word.size()) return std::nullopt;
    rest_.remove_prefix(length);
    return value;
  }

  std::string name() {
    skip_blanks();
    const auto word = rest_.substr(0, word_length());
    if (word.empty()) throw Mistake(rest_, "expected a number or a name");
    rest_.remove_prefix(word.size());
    std::string text;
    for (std::size_t index = 0; index < word.size(); ++index) {
      text += word[index] == '\\' ? word[++index] : word[index] == '@' ? '/' : word[index];
    }
    return text;
  }

  std::size_t word_length() const {
    std::size_t length = 0;
    for (; length < rest_.size(); ++length) {
      const char letter = rest_[length];
      if (letter == '\\' && length + 1 < rest_.size()) {
        ++length;
      } else if (std::isalnum(static_cast<unsigned char>(letter)) == 0 &&
                 std::string_view("_.:@?").find(letter) == std::string_view::npos) {
        break;
      }
    }
    return length;
  }

  std::size_t nested(std::size_t (FormulaParser::*part)()) {
    if (++depth_ > deepest_nesting) {
      throw Mistake(rest_, fmt::format("a formula nests at most {} deep", deepest_nesting));
    }
    const std::size_t step = (this->*part)();
    --depth_;
    return step;
  }

  bool take_word(std::string_view word) {
    skip_blanks();
    if (rest_.substr(0, word_length()) != word) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  bool take(char letter) {
    skip_blanks();
    if (!rest_.starts_with(letter)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char letter) {
    if (!take(letter)) throw Mistake(rest_, fmt::format("expected '{}'", letter));
  }

  void skip_blanks() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  std::size_t add(Step step) {
    steps_.push_back(std::move(step));
    return steps_.size() - 1;
  }

  std::string_view rest_;
  Formula steps_;
  int depth_ = 0;
};

std::int64_t whole(double value) {
  return static_cast<std::int64_t>(std::clamp(value, -9e18, 9e18));
}

}  // namespace

Formula parse_formula(std::string_view text) { return FormulaParser(text).parse(); }

double calculate(Operation operation, const std::array<double, 3>& operands) {
  const auto [a, b, c] = operands;
  if (std::isnan(a)) return a;
  if (operation == Operation::choose) return a != 0 ? b : c;
  if (std::isnan(b)) return b;
  switch (operation) {
    case Operation::negate:
      return -a;
    case Operation::add:
      return a + b;
    case Operation::subtract:
      return a - b;
    case Operation::multiply:
      return a * b;
    case Operation::divide:
      return b != 0 ? a / b : NAN;
    case Operation::remainder:
      return std::fmod(std::trunc(a), std::trunc(b));
    case Operation::less:
      return a < b ? 1 : 0;
    case Operation::greater:
      return a > b ? 1 : 0;
    case Operation::bit_and:
      return static_cast<double>(whole(a) & whole(b));
    case Operation::bit_or:
      return static_cast<double>(whole(a) | whole(b));
    case Operation::bit_xor:
      return static_cast<double>(whole(a) ^ whole(b));
    case Operation::minimum:
      return std::min(a, b);
    case Operation::maximum:
      return std::max(a, b);
    case Operation::ratio:
      return b != 0 ? a / b : 0;
    default:
      return NAN;
  }
}

double evaluate(const Formula& formula, const std::function<double(const Step&)>& value_of) {
  std::vector<double> values;
  values.reserve(formula.size());
  for (const auto& step : formula) {
    std::array<double, 3> operands{};
    std::ranges::transform(step.operands, operands.begin(),
                           [&](std::size_t at) { return values[at]; });
    values.push_back(step.operation == Operation::number ? step.number
                     : step.operands.empty()             ? value_of(step)
                                                         : calculate(step.operation, operands));
  }
  return values.back();
}

}  // namespace perfhost::events

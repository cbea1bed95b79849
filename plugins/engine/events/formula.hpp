// The expression language of metrics in pmu-events JSON.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace perfhost::events {

enum class Operation : std::uint8_t {
  number,
  // These have a name, and take their value from outside.
  name,
  constant,  // #smt_on
  has_event,
  source_count,
  is_cpu,
  // These have operands.
  negate,
  add,
  subtract,
  multiply,
  divide,
  remainder,
  less,
  greater,
  bit_and,
  bit_or,
  bit_xor,
  minimum,
  maximum,
  ratio,   // Gives 0 for a divisor of 0.
  choose,  // If the first then the second, or else the third.
};

struct Step {
  Operation operation = Operation::number;
  std::vector<std::size_t> operands;  // Earlier steps.
  double number = 0;
  std::string name;  // With '@' as '/', and no escapes.
};

// The last step is the result.
using Formula = std::vector<Step>;

// Throws Mistake.
Formula parse_formula(std::string_view text);

// The value of a step with operands. NaN is no value, as from a division by 0, and it spreads.
double calculate(Operation operation, const std::array<double, 3>& operands);

// `value_of` serves the steps that have a name.
double evaluate(const Formula& formula, const std::function<double(const Step&)>& value_of);

}  // namespace perfhost::events

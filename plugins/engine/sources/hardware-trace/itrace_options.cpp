#include "engine/sources/hardware-trace/itrace_options.hpp"

#include <fmt/format.h>
#include <perfhost/decoder.h>

#include <perfhost/options.hpp>

namespace perfhost::hardware_trace {
namespace {

constexpr std::string_view own_letters = "wpoafmtMI";
constexpr std::string_view unsupported_letters = "dGLqAZT";
constexpr std::uint64_t largest_stack = 1024;

bool take(std::string_view& rest, std::string_view start) {
  if (!rest.starts_with(start)) return false;
  rest.remove_prefix(start.size());
  return true;
}

std::optional<std::uint64_t> take_number(std::string_view& rest) {
  rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(", ")));
  const auto digits = rest.substr(0, rest.find_first_not_of("0123456789"));
  if (digits.empty()) return std::nullopt;
  rest.remove_prefix(digits.size());
  return parse_number<std::uint64_t>(digits);
}

std::uint32_t take_size(std::string_view& rest, char letter, std::uint64_t usual) {
  const std::uint64_t size = take_number(rest).value_or(usual);
  if (size == 0 || size > largest_stack) {
    throw Error(fmt::format("the size after '{}' is from 1 to {}", letter, largest_stack));
  }
  return static_cast<std::uint32_t>(size);
}

void take_period(std::string_view& rest, ItraceOptions& choice) {
  const auto number = take_number(rest);
  if (!number) return;
  choice.has_period = true;
  std::uint64_t scale = 1;
  choice.unit = ItraceOptions::Unit::nanoseconds;
  if (take(rest, "i")) {
    choice.unit = ItraceOptions::Unit::instructions;
  } else if (take(rest, "t")) {
    choice.unit = ItraceOptions::Unit::ticks;
  } else if (take(rest, "ms")) {
    scale = 1'000'000;
  } else if (take(rest, "us")) {
    scale = 1'000;
  } else {
    take(rest, "ns");
  }
  if (*number > (std::uint64_t{1} << 56) / scale) throw Error("the period is too long");
  choice.period = *number * scale;
  if (choice.period != 0) return;
  choice.period = 1;
  choice.unit = ItraceOptions::Unit::instructions;
}

void take_letter(char letter, std::string_view& rest, ItraceOptions& choice) {
  constexpr std::uint32_t calls =
      PERFHOST_FLOW_CALL | PERFHOST_FLOW_ASYNCHRONOUS | PERFHOST_FLOW_TRACE_END;
  constexpr std::uint32_t returns = PERFHOST_FLOW_RETURN | PERFHOST_FLOW_TRACE_BEGIN;
  if (letter == 'i') {
    choice.instructions = true;
    take_period(rest, choice);
  } else if (letter == 'b' || letter == 'c' || letter == 'r') {
    choice.branches = true;
    choice.branch_filter |= letter == 'c' ? calls : letter == 'r' ? returns : 0;
  } else if (letter == 'x') {
    choice.transactions = true;
  } else if (letter == 'e') {
    choice.errors = true;
  } else if (letter == 'g') {
    choice.stack_size = take_size(rest, letter, 16);
  } else if (letter == 'l') {
    choice.branch_stack_size = take_size(rest, letter, 64);
  } else if (letter == 's') {
    const auto count = take_number(rest);
    if (!count) throw Error("'s' needs the number of samples to skip, as in s1000");
    choice.skipped = *count;
  } else if (own_letters.find(letter) != std::string_view::npos) {
    choice.own_events += letter;
  } else if (unsupported_letters.find(letter) != std::string_view::npos) {
    throw Error(fmt::format("'{}' is not supported", letter));
  } else if (letter != ',' && letter != ' ') {
    throw Error(fmt::format(
        "expected one of i[PERIOD[i|t|ms|us|ns]], b, c, r, x, w, p, f, m, t, a, M, e, g[N], "
        "l[N] and sN at '{}{}'",
        letter, rest));
  }
}

}  // namespace

ItraceOptions ItraceOptions::parse(std::string_view text) {
  ItraceOptions choice;
  while (!text.empty()) {
    const char letter = text.front();
    text.remove_prefix(1);
    take_letter(letter, text, choice);
  }
  return choice;
}

ItraceOptions ItraceOptions::usual(std::uint32_t abilities, bool prefers_calls) {
  const bool has_instructions = (abilities & PERFHOST_DECODER_INSTRUCTIONS) != 0;
  const char* of_flow = prefers_calls ? "cxe" : has_instructions ? "igxe" : "bxe";
  const char* of_operations = prefers_calls ? "be" : "ibe";
  auto choice = parse((abilities & PERFHOST_DECODER_OPERATIONS) != 0 ? of_operations : of_flow);
  choice.own_events = own_letters;
  return choice;
}

}  // namespace perfhost::hardware_trace

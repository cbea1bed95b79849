// What the tests of hardware traces share: a stepped run, and what `script` should say of it.
#pragma once

#include <algorithm>
#include <array>
#include <sstream>

#include "making/pt_writer.hpp"
#include "making/trace_file.hpp"
#include "support/sandbox.hpp"

namespace perfhost::test {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::IsEmpty;

inline std::string hex(std::uint64_t number) {
  std::ostringstream text;
  text << std::hex << number;
  return text.str();
}

inline Lines operator+(Lines first, const Lines& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Names the first difference, rather than print thousands of lines.
inline ::testing::AssertionResult same_lines(const Lines& actual, const Lines& expected) {
  const auto [one, other] = std::ranges::mismatch(actual, expected);
  if (one == actual.end() && other == expected.end() && !actual.empty())
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << "line " << one - actual.begin() << " of " << actual.size() << " is '"
         << (one != actual.end() ? *one : "") << "', and of " << expected.size() << " should be '"
         << (other != expected.end() ? *other : "") << "'";
}

// As `-F flags,ip,addr` has them, for one turn.
inline Lines branches_of(Steps steps, bool is_bts = false) {
  const Lines kinds = {"", "jcc", "jmp", "jmp", "call", "call", "return"};
  Lines lines = {"tr strt 0 => " + hex(steps.front().ip)};
  bool is_in_transaction = false;
  for (const auto& step : steps) {
    if (step.kind >= Step::xbegin) is_in_transaction = step.kind == Step::xbegin;
    const auto ends = (is_in_transaction ? " (x) " : " ") + hex(step.ip) + " => ";
    if (step.kind == Step::system_call) {
      lines.push_back((is_bts ? "tr end" : "tr end syscall") + ends + "0");
      lines.push_back("tr strt 0 => " + hex(step.next));
    } else if (step.kind == Step::xabort || step.branches()) {
      lines.push_back((step.branches() ? kinds[step.kind] : "tx abrt") + ends + hex(step.next));
    }
  }
  lines.push_back((is_bts ? "tr end " : "tr end async ") + hex(steps.back().next) + " => 0");
  return lines;
}

// As `-F ip` has them. An instruction that aborts does not count as having run.
inline Lines instructions_of(Steps steps) {
  Lines lines;
  for (const auto& step : steps) {
    if (step.kind != Step::xabort) lines.push_back(hex(step.ip));
  }
  return lines;
}

class Traced : public Sandbox {
 protected:
  static constexpr auto branch_view = " --itrace=be -F flags,ip,addr";
  static constexpr auto instruction_view = " --itrace=i1ie -F ip";

  // perf has other names for the PLT.
  const std::string unnamed = " -F comm,tid,period,event,ip,addr,dso";

  void SetUp() override {
    step_through("traced", "plain");
    if (steps.empty()) GTEST_SKIP() << "programs cannot be single-stepped here";
  }

  void step_through(const std::string& program, const std::string& argument) {
    log = StepLog::of(HELPERS "/" + program, argument);
    steps = log.steps;
  }

  TraceFile with_one_thread(const std::string& trace, const TraceFormat& format = {}) const {
    TraceFile file(format);
    file.start({}, "traced", log.files);
    file.add_trace({.time = 1000}, trace);
    return file;
  }

  std::string whole_trace() const {
    PtWriter writer;
    writer.add_turn(steps);
    return writer.bytes();
  }

  void write_whole() const { write("perf.data", with_one_thread(whole_trace()).file()); }
  Lines script(const std::string& options) const { return lines_of("perfhost script " + options); }

  // To the byte.
  void expect_as_perf(const std::string& command) const {
    if (!has_perf_6_1()) GTEST_SKIP() << "needs perf 6.1";
    EXPECT_TRUE(same_lines(exact_lines("perfhost " + command), exact_lines("perf " + command)))
        << command;
  }

  Lines exact_lines(const std::string& command) const {
    Lines lines;
    std::istringstream text(output_of(command));
    for (std::string line; std::getline(text, line);) lines.push_back(line);
    return lines;
  }

  StepLog log;
  Steps steps;
};

}  // namespace perfhost::test

#pragma once

#include "call.hpp"
#include "engine/model/catalog.hpp"
#include "support/distribution.hpp"

namespace perfhost::trace {

// The counts and times of each thread's calls, and of all.
class Summary {
 public:
  void add(const Call& call);
  std::string text(const model::Catalog& catalog, bool with_errors) const;

 private:
  struct Totals {
    std::uint64_t calls = 0;
    std::map<int, std::uint64_t> errors;
    std::uint64_t timed = 0;
    std::uint64_t sum = 0;
    std::uint64_t least = UINT64_MAX;
    std::uint64_t most = 0;
    double squares = 0;

    std::string row(std::string_view name, bool with_errors) const;
  };

  struct Thread {
    ThreadId id;
    std::uint64_t events = 0;
    std::map<std::string_view, Totals> calls;  // By name, which outlasts an exec into another ABI.
  };

  struct OverThreads {
    std::uint64_t calls = 0;
    std::uint64_t errors = 0;
    std::uint64_t sum = 0;
    Distribution durations;
  };

  std::string text_over_threads() const;

  std::map<std::string_view, OverThreads> over_threads_;
  std::map<std::int32_t, Thread> threads_;
  std::uint64_t events_ = 0;
};

}  // namespace perfhost::trace

#include <perfhost/sort_key.hpp>

#include "support/parallelism.hpp"

namespace {

class ParallelismKey {
 public:
  static constexpr auto column_type = PERFHOST_COLUMN_UNSIGNED;

  ParallelismKey(const perfhost::Profile& profile, const perfhost::Host& host)
      : parallelism_(host, profile) {}

  std::uint64_t value(const perfhost::Sample& sample) const { return parallelism_.at(sample.time); }
  static perfhost::KeyText describe(std::uint64_t /*threads*/) { return {}; }

 private:
  perfhost::Parallelism parallelism_;
};

}  // namespace

PERFHOST_PLUGIN(concurrent(perfhost::sort_key<ParallelismKey>(
    "parallelism", "Parallelism", "How many threads were running, with record --latency")))

// What the tests of stores share: a host in this process, windows, and what sums of them must be.
#pragma once

#include <perfhost/store.hpp>

#include "support/clickhouse_cluster.hpp"
#include "support/dice.hpp"
#include "support/sandbox.hpp"

namespace perfhost::test {

constexpr std::uint64_t second = 1'000'000'000;
constexpr std::uint64_t minute = 60 * second;
constexpr std::uint64_t day = 24 * 60 * minute;

Host bundled_host();

// The start of the day in UTC.
std::uint64_t days_ago(std::uint64_t days);

// Values that a careless query would run or mangle.
const std::vector<std::string>& awkward_values();

// A minute of a few series, whose stacks other such windows also have.
Window random_window(Dice& dice, std::uint64_t start);

// A minute of one service on one host. Each stack is named as in "main;work".
Window window_of(std::uint64_t start, const std::string& service, const Counts& stacks,
                 const std::string& host = "alpha");

// One service with stacks enough for every shard, in 100 samples.
Window wide_window(std::uint64_t start, const std::string& service = "api");

// Samples and period by a text of the time, the series and all that the frames hold.
using Figures = std::map<std::string, std::pair<std::uint64_t, std::uint64_t>>;
Figures figures_of(const StoredProfile& profile);
Figures true_figures(const std::vector<Window>& windows, const StoreSelection& selection = {});

// A line for each series.
Lines summary_lines(const std::vector<SeriesSummary>& all);
Lines true_summary_lines(const std::vector<Window>& windows, const StoreSelection& selection);

// The message of what that throws.
std::string failure_of(const std::function<void()>& work);

}  // namespace perfhost::test

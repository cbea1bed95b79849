// What a check works with.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "engine/events/event_catalog.hpp"
#include "engine/events/event_request.hpp"
#include "perf/counter.hpp"

namespace perfhost::self_test {

// This machine or user cannot run the check. Any other exception is a failure.
struct Skip : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using Words = std::vector<std::string>;

constexpr kernel::Site this_thread{.tid = 0};

class Trial {
 public:
  struct Settings {
    bool is_verbose = false;
    std::string symbol_file;  // Empty for this plugin's own.
    std::string objdump;      // Empty if none is to be asked.
  };

  Trial(const Host& host, std::filesystem::path folder, Settings settings);

  const Settings& settings() const { return settings_; }
  const Host& host() const { return catalog_.host(); }
  events::EventCatalog& catalog() { return catalog_; }
  std::string path_of(std::string_view file) const { return folder_ / file; }

  void note(std::string_view text) const;  // Shown by -v.
  void expect(bool holds, const std::string& claim) const;
  void expect_between(std::string_view what, std::uint64_t actual, std::uint64_t least,
                      std::uint64_t most) const;
  template <typename Value>
  void expect_equal(std::string_view what, const Value& actual,
                    const std::type_identity_t<Value>& expected) const {
    compare(what, fmt::format("{}", actual), fmt::format("{}", expected));
  }

  // Disabled, and set to be read with its times.
  events::EventRequest event(std::string_view name);
  // Throws Skip if the kernel lacks the event or forbids it.
  kernel::Counter open(const events::EventRequest& event, kernel::Site site = this_thread,
                       const kernel::Counter* leader = nullptr) const;

  // The lines that `perfhost ARGUMENTS` prints, with the plugins of this run.
  Words run(const Words& arguments) const;
  // The command line of one of workloads.hpp.
  static Words workload(const std::string& name);
  // Runs `perfhost COMMAND` on a workload's page faults. Returns the file that it wrote.
  std::string measure(Words command, const std::string& workload_name);

 private:
  void compare(std::string_view what, const std::string& actual, const std::string& expected) const;

  events::EventCatalog catalog_;
  std::filesystem::path folder_;
  Settings settings_;
};

}  // namespace perfhost::self_test

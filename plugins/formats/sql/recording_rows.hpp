#pragma once

#include "database.hpp"
#include "support/samples/events.hpp"
#include "support/samples/path_costs.hpp"

namespace perfhost::sql {

// Turns the profile's ids into keys above all that a table has, and notes which are in use.
class Keys {
 public:
  Keys(Database& database, std::string_view table);

  std::int64_t operator()(std::uint32_t id) {
    if (keys_[id] == 0) {
      used_.push_back(id);
      keys_[id] = ++last_;
    }
    return keys_[id];
  }
  const std::vector<std::uint32_t>& used() const { return used_; }

 private:
  std::int64_t last_;
  ById<std::int64_t> keys_;
  std::vector<std::uint32_t> used_;
};

// Adds one recording: its samples as they come, and at the end all that they refer to.
class RecordingRows {
 public:
  RecordingRows(Database& database, const Profile& profile);

  void write(const Samples& samples);
  void end();

 private:
  std::int64_t path_key(std::uint32_t node) const { return last_path_ + node; }
  std::uint32_t function_at(std::uint32_t location);
  std::int64_t first_field_key(std::uint32_t event);
  void add_fields(const Sample& sample);
  void add_branches(const Sample& sample);
  void add_call_paths();
  void add_costs_and_events();
  void add_code();
  void add_recording_and_threads();
  void fill(std::string_view table, const auto& add_rows);

  Database& database_;
  Profile profile_;
  std::int64_t recording_;
  std::int64_t last_sample_;
  std::int64_t last_path_;
  std::int64_t last_field_;
  Keys events_, threads_, files_, symbols_, locations_;
  std::unique_ptr<Inserter> samples_, counts_, branches_, fields_, field_values_;
  ById<std::int64_t> first_fields_;  // By event.
  samples::Payloads payloads_;
  StackSums sums_;
  ById<std::uint32_t> places_;  // A location in each function.
  samples::NamedStacks tree_;   // Its labels are functions, which are the rows of `symbols`.
};

}  // namespace perfhost::sql

#pragma once

#include "frontend/scripting/call_rows.hpp"

namespace perfhost::script {

// Feeds the table handlers of a script that sets perf_db_export_mode. Each thing gets its row, with
// an id from 1, before any row that refers to it.
class DatabaseExport {
 public:
  struct Wishes {
    bool calls = false;
    bool call_chains = false;
  };

  DatabaseExport(CurrentSample& sample, Functions& functions, Wishes wishes);

  void write_sample();
  void follow(kernel::Record record, const kernel::Trailer& origin);
  void finish() { calls_.finish(); }

 private:
  struct PlaceRows {
    std::uint64_t file = 0;
    std::uint64_t symbol = 0;
    std::uint64_t offset = 0;
  };

  void write_branch_types();
  void write_machine();
  std::uint64_t event_row();
  PlaceRows rows_of(const Place& place);
  std::uint64_t call_path_row();

  CurrentSample& sample_;
  Functions& functions_;
  Wishes wishes_;
  ThreadRows threads_;
  CallPaths paths_;
  CallRows calls_;
  bool has_machine_ = false;
  // Rows, by the engine's ids.
  boost::unordered_flat_map<std::uint32_t, std::uint64_t> events_, files_;
  // By id. Code without a name has a row for each address, which is the second number.
  boost::unordered_flat_map<std::pair<std::uint32_t, std::uint64_t>, std::uint64_t> symbols_;
  std::uint64_t last_sample_ = 0;
  std::uint64_t last_switch_ = 0;
};

}  // namespace perfhost::script

#pragma once

#include <map>

#include "frontend/scripting/current_sample.hpp"
#include "objects.hpp"

namespace perfhost::script::python {

// The current sample as the dictionaries that perf gives to scripts. Most of one is the same for
// every sample at a place, so it is copied from a pattern. Nothing that can change is shared.
class SampleDicts {
 public:
  explicit SampleDicts(CurrentSample& sample) : sample_(sample) {}

  py::object call_chain();
  py::object whole_sample(const py::object& chain);
  const py::object& thread_name();

 private:
  struct PlaceKeys {
    Key file, build_id, start, end, symbol, offset;
  };

  struct EventPattern {
    py::object name, attributes, numbers;
  };

  struct FramePattern {
    py::object frame, symbol;
    std::uint64_t address = 0;
  };

  struct CodePattern {
    py::object whole;
    std::uint32_t event = no_id;
    std::pair<std::uint64_t, std::uint64_t> mapped;
  };

  const EventPattern& event_pattern();
  FramePattern make_frame(const Place& place);
  py::object code_pattern();
  py::object numbers();
  void put_place(py::handle dictionary, const PlaceKeys& keys, const Place& place);
  void put_counters(py::handle dictionary);
  void put_branches(py::handle dictionary);
  void put_registers(py::handle dictionary);

  CurrentSample& sample_;
  std::map<std::uint32_t, EventPattern> events_;
  std::vector<py::object> thread_names_;
  std::vector<FramePattern> frames_;  // Both by location.
  std::vector<CodePattern> code_;
  std::map<std::uint64_t, py::object> data_sources_;
  std::map<std::uint64_t, std::vector<std::string>> register_names_;  // By mask.

  struct {
    Key pid{"pid"}, tid{"tid"}, cpu{"cpu"}, ip{"ip"}, time{"time"}, period{"period"};
    Key physical_address{"phys_addr"}, address{"addr"}, values{"values"}, weight{"weight"};
    Key transaction{"transaction"}, source{"datasrc"}, source_text{"datasrc_decode"};
    Key mode{"cpumode"}, sample{"sample"}, payload{"raw_buf"}, name{"comm"}, symbol{"sym"};
    Key chain{"callchain"}, branches{"brstack"}, named_branches{"brstacksym"};
    PlaceKeys code{"dso", "dso_bid", "dso_map_start", "dso_map_end", "symbol", "symoff"};
    PlaceKeys target{"addr_dso",         "addr_dso_bid", "addr_dso_map_start",
                     "addr_dso_map_end", "addr_symbol",  "addr_symoff"};
  } keys_;
};

}  // namespace perfhost::script::python

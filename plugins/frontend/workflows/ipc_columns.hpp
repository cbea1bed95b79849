// The columns of instructions per cycle in a report of branches.
#pragma once

#include "frontend/options/table_options.hpp"

namespace perfhost::frontend {

struct FunctionIpc {
  double mean;
  double coverage;  // The percentage of its instructions that were timed.
};

// Counts the instructions between the timed branches of a recording.
class IpcMeter {
 public:
  IpcMeter() = default;
  IpcMeter(const IpcMeter&) = delete;
  IpcMeter& operator=(const IpcMeter&) = delete;
  virtual ~IpcMeter() = default;

  virtual void add(const model::Batch& batch) = 0;
  // Nothing for a function whose code is missing, or was not timed.
  virtual std::vector<std::optional<FunctionIpc>> measure(const grouping::EventSet& events,
                                                          std::span<const SymbolId> functions) = 0;
};

// An interface of the bundled plugins alone, so that other reports load no disassembler.
constexpr auto ipc_interface = "perfhost.ipc/1";
constexpr auto ipc_name = "engine";

struct IpcTable {
  std::uint32_t size;
  std::unique_ptr<IpcMeter> (*make_meter)(query::Recording& recording);
};

// Call before the tables are made. They get the columns if they count branches by `symbol`, and
// some function's code was timed.
void offer_ipc_columns(query::Recording& recording, TableOptions& tables);

}  // namespace perfhost::frontend

#pragma once

#include <map>
#include <optional>

#include "block_text.hpp"
#include "engine/query/recording.hpp"
#include "frontend/scripting/instruction_reader.hpp"
#include "frontend/scripting/text.hpp"
#include "sample_style.hpp"
#include "source_code.hpp"
#include "trace_text.hpp"

namespace perfhost::script {

// The fields that stand around the address or the stack of a sample.
class DetailText {
 public:
  DetailText(query::Recording& recording, const SampleStyle& style)
      : recording_(recording), style_(style), trace_(recording, style) {}

  // The batch must have its details.
  void add_before_code(Text& text, Fields fields, const model::Batch& batch, std::uint32_t row);
  void add_after_code(Text& text, Fields fields, const model::Batch& batch, std::uint32_t row);
  void add_under_line(Text& text, Fields fields, const model::Batch& batch, std::uint32_t row);

  bool has_shown_ipc() const { return has_shown_ipc_; }

 private:
  void add_ipc(Text& text, const model::Batch& batch, std::uint32_t row);
  void add_address(Text& text, Fields fields, const model::Batch& batch, std::uint32_t row);
  void add_symbol(Text& text, LocationId location, bool with_offset);
  const std::string& path_at(LocationId location) const;
  void add_data_source(Text& text, std::uint64_t source);
  void add_registers(Text& text, std::uint64_t mask, const kernel::SampledRegisters& registers);
  void add_branch_end(Text& text, Fields fields, LocationId location, std::uint64_t address);
  void add_branches(Text& text, Fields fields, std::span<const perfhost_branch> branches);
  void add_instruction(Text& text, Fields fields, LocationId location, std::uint64_t address);

  query::Recording& recording_;
  const SampleStyle& style_;
  TraceText trace_;
  std::map<std::uint64_t, std::vector<std::string>> register_names_;  // By mask.
  std::map<std::uint64_t, std::string> data_sources_;
  std::size_t data_source_width_ = 0;  // The widest so far.
  std::optional<InstructionReader> instructions_;
  SourceCode source_code_;
  std::optional<BlockText> blocks_;
  bool has_shown_ipc_ = false;
};

}  // namespace perfhost::script

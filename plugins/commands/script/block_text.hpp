#pragma once

#include "engine/query/recording.hpp"
#include "frontend/scripting/instruction_reader.hpp"
#include "frontend/scripting/text.hpp"
#include "sample_style.hpp"
#include "source_code.hpp"

namespace perfhost::script {

// The field `brstackinsn`: the instructions that ran between a sample's last branches.
class BlockText {
 public:
  // Throws if the recording is not of x86 code.
  BlockText(query::Recording& recording, const SampleStyle& style, SourceCode& source_code)
      : recording_(recording),
        style_(style),
        source_code_(source_code),
        reader_(recording.catalog(), recording.architecture()) {}

  // The batch must have its details.
  void add(Text& text, Fields fields, const model::Batch& batch, std::uint32_t row);

 private:
  struct Place {
    LocationId location;
    std::uint64_t ip;
  };
  // What lasts for one sample.
  struct Listing {
    Text& text;
    Fields fields;
    std::int32_t tid;
    std::optional<SymbolId> function;
    std::uint64_t cycles = 0;
  };

  void add_block(Listing& listing, Place start, const perfhost_branch& branch);
  void add_last_block(Listing& listing, Place start, Place sample);
  void add_branch(Listing& listing, const perfhost_branch& branch, std::size_t instructions);
  void add_instruction(Listing& listing, Place place);
  void add_label(Listing& listing, LocationId location);
  void end_line(Listing& listing, LocationId location);

  std::vector<Place> instructions_between(Place start, std::uint64_t last);
  bool has_code(LocationId location);
  std::string describe(Fields fields, Place place);
  std::string describe_line(LocationId location);

  query::Recording& recording_;
  const SampleStyle& style_;
  SourceCode& source_code_;
  InstructionReader reader_;
  bool has_warned_ = false;
};

}  // namespace perfhost::script

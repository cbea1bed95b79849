// What the sources share whose samples were named and summed elsewhere.
#pragma once

#include "engine/model/sample_source.hpp"

namespace perfhost::sources {

events::Event imported_event(std::string_view name, std::string_view unit);

struct SummedRow {
  std::uint32_t event;
  ThreadId thread;
  LocationId location;
  StackId stack;
  std::uint64_t time;
  Weight weight;
};

void add_summed_row(model::SampleSource& source, const SummedRow& sum, model::Batch& batch);

}  // namespace perfhost::sources

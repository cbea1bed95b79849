#pragma once

#include <functional>
#include <memory>

#include "frontend/scripting/current_sample.hpp"
#include "frontend/scripting/dlfilter_options.hpp"

namespace perfhost::script {

class Dlfilter;

// Goes through a recording a sample at a time, past its filters and any dlfilter.
class Walk {
 public:
  // Call before the recording's first batch is read.
  Walk(query::Recording& recording, const DlfilterOptions& options);
  ~Walk();

  CurrentSample& sample() { return sample_; }

  // Visits the batch's records in order, each sample while it is the current one.
  void visit(const model::Batch& batch, const std::function<void()>& on_sample,
             const std::function<void(const model::OtherRecord&)>& on_other);
  // The same, for a printer: each record comes as a batch of its own.
  void visit(const model::Batch& batch, const std::function<void(const model::Batch&)>& print);
  void finish();

 private:
  bool is_kept();

  CurrentSample sample_;
  std::unique_ptr<Dlfilter> dlfilter_;
  model::Batch single_;
};

}  // namespace perfhost::script

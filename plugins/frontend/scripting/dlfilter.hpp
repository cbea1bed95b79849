#pragma once

#include <map>

#include "frontend/scripting/current_sample.hpp"
#include "frontend/scripting/dlfilter_abi.hpp"
#include "frontend/scripting/dlfilter_options.hpp"

namespace perfhost::script {

// A shared object, built for perf, that decides which samples are kept.
class Dlfilter {
 public:
  // Loads and starts it.
  Dlfilter(const DlfilterOptions& options, CurrentSample& sample);
  Dlfilter(const Dlfilter&) = delete;
  Dlfilter& operator=(const Dlfilter&) = delete;

  // Whether to keep the current sample. `is_chosen` is the verdict of the other options.
  bool keeps(bool is_chosen);
  void stop();

 private:
  static dlfilter::Services services();
  kernel::SampleTail make_tail();
  dlfilter::Sample describe_sample();
  dlfilter::Place describe(const Place& place);
  bool is_64_bit(const model::File& file);
  int checked(int result, std::string_view function) const;

  CurrentSample& sample_;
  DlfilterOptions options_;
  std::vector<char*> arguments_;
  void* library_;  // Never unloaded, as plugins are not.
  dlfilter::Judge* early_;
  dlfilter::Judge* late_;
  void* data_ = nullptr;
  bool is_chosen_ = true;

  // What the filter has been given pointers to.
  std::vector<std::uint64_t> words_;
  dlfilter::Place code_{};
  dlfilter::Place target_{};
  std::map<std::string_view, std::string> source_paths_;

  std::map<const model::File*, bool> widths_;
};

}  // namespace perfhost::script

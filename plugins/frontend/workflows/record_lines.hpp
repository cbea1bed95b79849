#pragma once

#include <chrono>
#include <perfhost/command.hpp>

#include "frontend/options/record_options.hpp"

namespace perfhost::frontend {

// The lines in brackets that `record` prints to standard error. Under the name `perf` they have
// the form that scripts parse.
class RecordLines {
 public:
  RecordLines(const Invocation& invocation, const RecordRequest& request);

  void say(std::string_view text) const;
  void tell_switch(const std::string& path) const;
  void tell_time_held(std::chrono::duration<double> held, std::chrono::duration<double> all) const;
  void tell_result(const capture::RecordResult& result) const;

 private:
  const capture::FileSettings& files_;
  bool is_perf_;
  bool is_quiet_;
};

}  // namespace perfhost::frontend

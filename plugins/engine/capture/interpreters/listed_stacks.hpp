#pragma once

#include "engine/capture/interpreters/listed_codes.hpp"
#include "engine/model/cut.hpp"
#include "engine/unwind/code_view.hpp"
#include "support/list_entries.h"

namespace perfhost::capture {

std::optional<list_plan> plan_of_process(unwind::CodeView& process);

// Turns the entries of a sample into what an unwinder is shown, for one thread.
class ListedStacks {
 public:
  explicit ListedStacks(const ListedCodes& codes) : codes_(codes) {}

  // It lasts until the next call. Null if there are no frames.
  const perfhost_listed_stack* read(std::span<const std::string_view> entries, std::int32_t pid,
                                    unwind::CodeView& process);
  model::Cut::Cause cut() const { return cut_; }  // Of that list.

 private:
  const perfhost_listed_code* code_of(const list_frame& frame, std::int32_t pid,
                                      unwind::CodeView& process);

  const ListedCodes& codes_;
  // Asking those takes a lock that all threads share.
  boost::unordered_flat_map<std::uint64_t, ListedCode::Shared> own_codes_;
  std::uint64_t samples_ = 0;
  std::vector<perfhost_listed_frame> frames_;
  perfhost_listed_stack stack_{};
  model::Cut::Cause cut_ = model::Cut::Cause::none;
};

}  // namespace perfhost::capture

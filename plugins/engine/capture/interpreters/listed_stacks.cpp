#include "engine/capture/interpreters/listed_stacks.hpp"

#include "engine/capture/interpreters/list_plan.hpp"
#include "engine/capture/interpreters/list_reader.hpp"
#include "system/process_memory.hpp"

namespace perfhost::capture {
namespace {

// What lies at that address now, which may well be another code object.
ListedCode::Shared read_code_late(std::uint64_t address, std::int32_t pid,
                                  unwind::CodeView& process) {
  const auto plan = plan_of_process(process);
  if (!plan) return nullptr;
  const auto entries = ListReader{
      *plan, std::bind_front(kernel::read_process_memory, pid), [](std::uint64_t) {
        return true;
      }}.code(address);
  const auto codes = ListedCode::in(std::array<std::string_view, 1>{entries});
  return codes.empty() ? nullptr : codes.front();
}

}  // namespace

std::optional<list_plan> plan_of_process(unwind::CodeView& process) {
  auto* claim = process.lister();
  return claim != nullptr ? plan_of(*claim->frame_list(), process.start_of(claim->file()))
                          : std::nullopt;
}

const perfhost_listed_code* ListedStacks::code_of(const list_frame& frame, std::int32_t pid,
                                                  unwind::CodeView& process) {
  if (frame.code_id == 0) return nullptr;
  if (const auto own = own_codes_.find(frame.code_id); own != own_codes_.end())
    return &own->second->flat;
  auto code = codes_.find(frame.code_id);
  if (!code || code->lacks_text()) {
    const auto late = read_code_late(frame.code_address, pid, process);
    if (process.has_missed()) return nullptr;
    if (late && (late->id == frame.code_id ||
                 (code && std::ranges::equal(late->flat.words, code->flat.words))))
      code = late;
  }
  return code ? &own_codes_.emplace(frame.code_id, code).first->second->flat : nullptr;
}

const perfhost_listed_stack* ListedStacks::read(std::span<const std::string_view> entries,
                                                std::int32_t pid, unwind::CodeView& process) {
  using Cause = model::Cut::Cause;
  constexpr std::size_t most_own_codes = 50'000;
  if (entries.empty()) return nullptr;
  if (own_codes_.size() > most_own_codes) own_codes_.clear();
  // A later copy may have been whole.
  if (constexpr std::uint64_t patience = 1024; ++samples_ % patience == 0)
    erase_if(own_codes_, [](const auto& each) { return each.second->lacks_text(); });
  frames_.clear();
  cut_ = Cause::too_deep;
  for_each_entry(entries, [&](std::uint64_t kind, std::string_view body) {
    if (kind == LIST_FRAME) {
      const auto frame = body_of_entry<list_frame>(body);
      frames_.push_back({.address = frame.address, .code = code_of(frame, pid, process)});
      std::ranges::copy(frame.words, frames_.back().words);
    } else if (kind == LIST_START) {
      stack_.first_link = body_of_entry<std::uint64_t>(body);
    } else if (kind == LIST_END) {
      cut_ = body_of_entry<std::uint64_t>(body) == 0 ? Cause::none : Cause::unreadable;
    }
  });
  stack_.frames = frames_.data();
  stack_.frame_count = frames_.size();
  return frames_.empty() ? nullptr : &stack_;
}

}  // namespace perfhost::capture

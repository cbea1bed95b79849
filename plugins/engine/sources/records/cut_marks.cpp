#include "engine/sources/records/cut_marks.hpp"

#include <fmt/format.h>

#include <array>

#include "support/text_scanner.hpp"

namespace perfhost::sources {

using Cause = model::Cut::Cause;

namespace {

static_assert(model::Cut::most_frames == 7000);
constexpr auto plain_marks = std::to_array<std::pair<Cause, std::string_view>>(
    {{Cause::no_rules, "[cut: no unwinding rules]"},
     {Cause::other_stack, "[cut: on another stack]"},
     {Cause::unreadable, "[cut: page not in memory]"},
     {Cause::no_code, "[cut: caller in no known code]"},
     {Cause::too_deep, "[cut: over 7000 frames]"}});

}  // namespace

std::string name_of_mark(const model::Cut& cut) {
  for (const auto& [cause, name] : plain_marks) {
    if (cause == cut.cause) return std::string(name);
  }
  return fmt::format(
      "[cut: stack copy of {} bytes{}]", cut.copy_bytes,
      cut.cause == Cause::end_of_copy ? "" : fmt::format(" and {} frames", cut.chain_frames));
}

model::Cut cut_of_mark(std::string_view name) {
  for (const auto& [cause, plain] : plain_marks) {
    if (name == plain) return {cause};
  }
  constexpr std::string_view of_copy = "[cut: stack copy of ";
  if (!name.starts_with(of_copy))
    return {name.starts_with("[cut: ") ? Cause::no_rules : Cause::none};
  TextScanner words(name.substr(of_copy.size()));
  const auto bytes = static_cast<std::uint32_t>(words.number());
  if (words.word() != "bytes" || words.word() != "and") return {Cause::end_of_copy, bytes};
  return {Cause::end_of_copy_and_chain, bytes, static_cast<std::uint32_t>(words.number())};
}

}  // namespace perfhost::sources

#include "engine/sources/records/cut_marks.hpp"

#include <fmt/format.h>

#include "support/text_scanner.hpp"

namespace perfhost::sources {

using Cause = model::Cut::Cause;

std::string name_of_mark(const model::Cut& cut) {
  if (cut.cause == Cause::no_rules) return "[cut: no unwinding rules]";
  return fmt::format(
      "[cut: stack copy of {} bytes{}]", cut.copy_bytes,
      cut.cause == Cause::end_of_copy ? "" : fmt::format(" and {} frames", cut.chain_frames));
}

model::Cut cut_of_mark(std::string_view name) {
  constexpr std::string_view of_copy = "[cut: stack copy of ";
  if (!name.starts_with(of_copy))
    return {name.starts_with("[cut: ") ? Cause::no_rules : Cause::none};
  TextScanner words(name.substr(of_copy.size()));
  const auto bytes = static_cast<std::uint32_t>(words.number());
  if (words.word() != "bytes" || words.word() != "and") return {Cause::end_of_copy, bytes};
  return {Cause::end_of_copy_and_chain, bytes, static_cast<std::uint32_t>(words.number())};
}

}  // namespace perfhost::sources

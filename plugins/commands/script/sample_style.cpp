#include "sample_style.hpp"

#include <fmt/format.h>

#include "engine/query/recording.hpp"
#include "support/printable.hpp"

namespace perfhost::script {

std::string EventLayout::describe_thread(std::string_view thread_name, std::int32_t process,
                                         std::int32_t thread) const {
  std::string text;
  if (fields[comm] && is_narrow) {
    text = fmt::format("{:>8.8} ", thread_name);
  } else if (fields[comm]) {
    // Parsers tell a sample from the frames under it by the missing indent.
    text = fmt::format("{:>{}} ", thread_name, shows_stacks ? 0 : 16);
  }
  if (fields[pid] && fields[tid]) {
    text += fmt::format("{:5}/{:<5} ", process, thread);
  } else if (fields[pid] || fields[tid]) {
    text += fmt::format("{:5} ", fields[pid] ? process : thread);
  }
  return text;
}

Fields SampleStyle::fields_of(const events::Event& recorded) const {
  auto shown = fields.for_event(recorded, !hide_stacks && recorded.has_stacks());
  return disassembles && shown[insn] ? shown.reset(insn).set(disasm) : shown;
}

EventLayout SampleStyle::layout_of(const events::Event& recorded, std::size_t name_width) const {
  const Fields shown = fields_of(recorded);
  return {shown, shown[ip] && !hide_stacks && recorded.has_stacks(),
          shown[event] ? fmt::format("{:>{}}: ", printable(recorded.name), name_width) : "",
          shows_cpu_state};
}

}  // namespace perfhost::script

#include "engine/capture/sample/chain_maker.hpp"

#include <cstring>
#include <perfhost/plugin.hpp>
#include <utility>

#include "engine/sources/records/cut_marks.hpp"
#include "engine/unwind/cursor.hpp"

namespace perfhost::capture {
namespace {

// No kernel puts code in the last two megabytes.
constexpr std::uint64_t first_mark = 0xffffffffffe80000;
constexpr std::uint32_t mark_size = 16;

}  // namespace

const unwind::Architecture& own_architecture() {
  const auto* architecture = unwind::find_architecture(kernel::Machine::architecture());
  if (architecture == nullptr)
    throw Error("stacks cannot be unwound on " + kernel::Machine::architecture());
  return *architecture;
}

bool is_unwound_live(const perf_event_attr& attributes) {
  return (attributes.sample_type & PERF_SAMPLE_STACK_USER) != 0 &&
         !attributes.exclude_callchain_user;
}

perf_event_attr without_stack_copy(perf_event_attr attributes) {
  attributes.sample_type &= ~std::uint64_t{PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER};
  attributes.sample_regs_user = attributes.sample_stack_user = 0;
  return attributes;
}

ChainLimits::ChainLimits(const kernel::Machine& machine, std::span<const events::Event> events) {
  const auto usual_frames = static_cast<std::size_t>(
      machine.setting("perf_event_max_stack").value_or(PERF_MAX_STACK_DEPTH));
  for (const auto& event : events) {
    const auto& attributes = event.attributes;
    auto& limits = limits_.emplace_back();
    if (!is_unwound_live(attributes)) continue;
    const std::size_t frames =
        attributes.sample_max_stack != 0 ? attributes.sample_max_stack : usual_frames;
    limits = {attributes.sample_regs_user, frames};
    for (const Cut cause : {Cut::end_of_copy, Cut::end_of_copy_and_chain, Cut::no_rules}) {
      limits.marks.at(static_cast<std::size_t>(cause)) =
          mark({cause, attributes.sample_stack_user, static_cast<std::uint32_t>(frames)});
    }
  }
}

std::uint64_t ChainLimits::mark(const model::Cut& cut) {
  return marks_.try_emplace(sources::name_of_mark(cut), first_mark + mark_size * marks_.size())
      .first->second;
}

std::vector<std::string> ChainLimits::marks() const {
  std::vector<std::string> bodies;
  bodies.reserve(marks_.size());
  for (const auto& [name, address] : marks_) {
    const kernel::KernelSymbolRecord symbol{address, mark_size, false, name};
    bodies.push_back(symbol.body(PERF_RECORD_KSYMBOL_TYPE_OOL));
  }
  return bodies;
}

void ChainMaker::make_chain(const kernel::SampleTail& tail, const ChainLimits::OfEvent& limits) {
  chain_.clear();
  pointer_chain_.clear();
  std::size_t frames = 0;
  bool in_user_space = false;
  for (std::size_t index = 0; index < tail.call_chain.size(); ++index) {
    const std::uint64_t entry = tail.call_chain[index];
    if (entry < PERF_CONTEXT_MAX) ++frames;
    if (entry == PERF_CONTEXT_USER) {
      in_user_space = true;
    } else {
      (in_user_space ? pointer_chain_ : chain_).push_back(entry);
    }
  }
  walk_user_stack(code_,
                  {maps_.rules().architecture(), limits.register_mask, tail, pointer_chain_,
                   frames >= limits.most_frames},
                  stack_);
  if (!stack_.addresses.empty()) chain_.push_back(PERF_CONTEXT_USER);
  chain_.insert(chain_.end(), stack_.addresses.begin(), stack_.addresses.end());
  if (stack_.cut)
    chain_.insert(chain_.end(),
                  {PERF_CONTEXT_KERNEL, limits.marks.at(static_cast<std::size_t>(*stack_.cut))});
}

void ChainMaker::enter(const kernel::SampleHead& head, bool runs_user_code, Patience patience) {
  if (std::exchange(pid_, head.pid) != head.pid || head.time < state_.start ||
      head.time >= state_.end)
    state_ = maps_.state_at(head.pid, head.time);
  const auto& process = *state_.process;
  const std::pair program(head.pid, process.life.program_start);
  const bool has_run = !execs_.empty() && execs_.back() == program;
  if (process.before_exec && runs_user_code && !has_run) execs_.push_back(program);
  code_.enter(process, runs_user_code, patience);
}

void ChainMaker::settle() {
  state_ = {};
  for (const auto& [pid, program_start] : execs_) maps_.finish_exec(pid, program_start);
  execs_.clear();
}

bool ChainMaker::rewrite(kernel::Record sample, std::uint32_t event,
                         const kernel::SampleLayout& layout, Patience patience, std::string& out) {
  unwind::prefetch_stack(sample.data() + sample.size());  // The next is most likely there.

  const auto head = layout.head(sample);
  const auto tail = layout.tail(sample);
  enter(head, sample.mode() == PERF_RECORD_MISC_USER, patience);
  make_chain(tail, limits_[event]);
  if (code_.has_missed()) return false;

  // Each of the three fields starts with a word of its own, and a copy ends in one too.
  constexpr std::size_t word = sizeof(std::uint64_t);
  const auto old_chain = tail.call_chain.bytes();
  const auto registers = tail.user_registers.values.bytes();
  const auto copy_size = kernel::load<std::uint64_t>(registers.end(), sample.order());
  const std::size_t start = out.size();
  const std::uint64_t length = chain_.size();
  const auto copy = [&](const char* first, const char* end) {
    out.append(first, static_cast<std::size_t>(end - first));
  };
  copy(sample.data(), old_chain.begin() - word);
  out.append(reinterpret_cast<const char*>(&length), word)
      .append(reinterpret_cast<const char*>(chain_.data()), word * length);
  copy(old_chain.end(), registers.begin() - word);
  copy(registers.end() + word + (copy_size != 0 ? copy_size + word : 0),
       sample.data() + sample.size());
  const auto size = static_cast<std::uint16_t>(out.size() - start);
  std::memcpy(out.data() + start + offsetof(perf_event_header, size), &size, sizeof(size));
  return true;
}

}  // namespace perfhost::capture

#include "engine/capture/sample/chain_maker.hpp"

#include <cstring>
#include <perfhost/plugin.hpp>
#include <utility>

#include "engine/capture/sample/sampling_plan.hpp"
#include "engine/sources/records/added_frames.hpp"
#include "engine/sources/records/cut_marks.hpp"
#include "engine/unwind/cursor.hpp"
#include "system/process_memory.hpp"

namespace perfhost::capture {
namespace {

using Cause = model::Cut::Cause;

// The kernel takes the other fields of a sample out of the largest copy.
std::uint32_t size_as_asked(std::uint64_t limit, const perf_event_attr& attributes) {
  constexpr std::uint64_t least_shortened = largest_stack_copy - 4096;
  const bool is_shortened = limit > least_shortened && limit < largest_stack_copy &&
                            limit != attributes.sample_stack_user;
  return is_shortened ? largest_stack_copy : static_cast<std::uint32_t>(limit);
}

// The kernel's copy stops at a page that the program has never touched. A read maps the zero page
// there, which takes no memory and lets the next copies through.
void map_pages(int tid, std::uint64_t start, std::uint64_t size) {
  std::vector<char> ignored(std::min<std::uint64_t>(size, largest_stack_copy));
  kernel::read_some_process_memory(tid, start, ignored);
}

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

ChainContext::ChainContext(const std::optional<Host>& host, const kernel::Machine& machine,
                           const symbols::HeldFiles* held, std::shared_ptr<UnwindingLink> shared)
    : usual_frames(static_cast<std::uint32_t>(
          machine.setting("perf_event_max_stack").value_or(PERF_MAX_STACK_DEPTH))),
      maps(host, machine, own_architecture(), held),
      link(std::move(shared)) {
  // A reader knows by a mark that the stacks were unwound, so there is always one.
  names.address_of(sources::name_of_mark({Cause::no_rules}));
  names.take_new();
}

std::uint64_t ChainMaker::address_of(const unwind::AddedFrame& frame) {
  const auto name = sources::name_of_added(frame);
  auto known = frames_.find(name);
  if (known == frames_.end()) {
    const std::uint64_t address = context_.names.address_of(name);
    if (address == 0) return 0;
    known = frames_.emplace(name, address).first;
  }
  has_added_frames_ = true;
  return known->second;
}

std::uint64_t ChainMaker::address_of(const model::Cut& cut) {
  auto& address = marks_[{cut.cause, cut.copy_bytes, cut.chain_frames}];
  if (address == 0) address = context_.names.address_of(sources::name_of_mark(cut));
  return address;
}

void ChainMaker::add_user_frames() {
  const auto& addresses = stack_.addresses;
  if (addresses.empty()) return;
  if (!has_added_frames_) {
    chain_.push_back(PERF_CONTEXT_USER);
    chain_.insert(chain_.end(), addresses.begin(), addresses.end());
    return;
  }
  constexpr std::size_t most_words = model::Cut::most_frames + 500;
  enum class Run : std::uint8_t { none, native, folded, added } run = Run::none;
  auto folded = stack_.folded.begin();
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    const std::uint64_t address = addresses[index];
    const bool is_folded = folded != stack_.folded.end() && folded->index == index;
    if (is_folded) ++folded;
    if (is_folded && index != 0 && code_.is_in_no_file(address - 1)) continue;
    const Run own = is_folded                      ? Run::folded
                    : sources::is_made_up(address) ? Run::added
                                                   : Run::native;
    if (std::exchange(run, own) != own) {
      chain_.insert(chain_.end(), own == Run::folded ? 2 : 1,
                    own == Run::added ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER);
    }
    chain_.push_back(address);
    if (chain_.size() < most_words) continue;
    stack_.cut = Cause::too_deep;
    break;
  }
}

bool ChainMaker::make_chain(const Copy& copy) {
  const auto& [attributes, head, tail, pieces, is_in_kernel, pause] = copy;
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

  const std::uint32_t most_frames =
      attributes.sample_max_stack != 0 ? attributes.sample_max_stack : context_.usual_frames;
  const std::uint64_t guess = pieces.guess();
  const auto limit = guess != 0 ? std::optional(guess) : unwind::limit_of_copy(tail);
  const std::function add_frame = [this](const unwind::AddedFrame& frame) {
    return address_of(frame);
  };
  has_added_frames_ = false;
  const std::string_view paused_list = pause != nullptr ? std::string_view(pause->list) : "";
  const auto* listed = listed_.read(
      paused_list.empty() ? pieces.list() : std::span(&paused_list, 1), head.pid, code_);
  walk_user_stack(
      code_,
      {.head = head,
       .tail = tail,
       .order = kernel::ByteOrder::native,
       .register_mask = pause != nullptr ? pause->register_mask : attributes.sample_regs_user,
       .is_in_kernel = is_in_kernel,
       .has_monotonic_time = unwind::has_monotonic_time(attributes),
       .copy_limit = limit,
       .pieces = pieces.all(),
       .pointer_chain = pointer_chain_,
       .chain_is_full = frames >= most_frames,
       .listed = listed,
       .add_frame = &add_frame},
      stack_);
  if (code_.has_missed()) return false;

  if (stack_.wanted_bytes != 0 && tail.user_stack_room != 0)
    map_pages(head.tid, stack_.wanted_start, stack_.wanted_bytes);
  if (listed != nullptr && has_added_frames_ && stack_.cut == Cause::none)
    stack_.cut = listed_.cut();
  reads_processes_ = reads_processes_ || stack_.reads_process;
  add_user_frames();
  const bool is_short =
      stack_.cut == Cause::end_of_copy || stack_.cut == Cause::end_of_copy_and_chain;
  if (guess != 0 || tail.user_stack_room != 0) {
    ++demand_.samples;
    demand_.most_bytes =
        std::max(demand_.most_bytes, is_short ? limit.value_or(0) + 1 : stack_.needed_bytes);
  }
  if (stack_.cut != Cause::none) {
    const model::Cut cut{stack_.cut, size_as_asked(limit.value_or(0), attributes), most_frames};
    chain_.insert(chain_.end(), {PERF_CONTEXT_KERNEL, address_of(cut)});
  }
  return true;
}

void ChainMaker::enter(const kernel::SampleHead& head, bool runs_user_code,
                       unwind::Patience patience) {
  if (std::exchange(pid_, head.pid) != head.pid || head.time < state_.start ||
      head.time >= state_.end)
    state_ = context_.maps.state_at(head.pid, head.time);
  const auto& process = *state_.process;
  const std::pair program(head.pid, process.life.program_start);
  const bool has_run = !execs_.empty() && execs_.back() == program;
  if (process.before_exec && runs_user_code && !has_run) execs_.push_back(program);
  code_.enter(process, head.pid, runs_user_code, patience);
}

std::span<const std::uint64_t> ChainMaker::chain_of(const StillThread& still,
                                                    const perf_event_attr& attributes,
                                                    std::uint64_t time) {
  const kernel::SampleHead head{.pid = still.thread.pid, .tid = still.thread.tid, .time = time};
  enter(head, false, unwind::Patience::for_files);
  const auto plan = plan_of_process(code_);
  const auto pause = read_still(still, plan ? &*plan : nullptr, context_.link->codes);
  make_chain({attributes, head, tail_of(pause), {}, false, &pause});
  // procfs gives their names alone. The empty field after each says that no unwinder added it.
  std::vector<std::uint64_t> kernel_frames = {PERF_CONTEXT_KERNEL};
  for (const auto& function : still.kernel_functions) {
    if (const std::uint64_t address = context_.names.address_of(function + '\0'))
      kernel_frames.push_back(address);
  }
  if (kernel_frames.size() > 1)
    chain_.insert(chain_.begin(), kernel_frames.begin(), kernel_frames.end());
  return chain_;
}

void ChainMaker::settle() {
  state_ = {};
  for (const auto& [pid, program_start] : execs_) context_.maps.finish_exec(pid, program_start);
  auto& link = *context_.link;
  if (link.sizer && demand_.samples != 0) link.sizer->note(std::exchange(demand_, {}));
  if (std::exchange(reads_processes_, false)) link.wants_haste = true;
  paused_.settle();
  execs_.clear();
}

bool ChainMaker::rewrite(const Sample& given, unwind::Patience patience, std::string& out) {
  const kernel::Record sample = given.record;
  unwind::prefetch_stack(sample.data() + sample.size());  // The next is most likely there.
  const auto head = given.layout.head(sample);
  auto tail = given.layout.tail(sample);
  const std::uint64_t copy_size = tail.user_stack_room;
  if (given.attributes.sample_stack_user == token_stack_copy) {
    tail.user_stack = {};
    tail.user_stack_room = 0;
  }
  enter(head, sample.mode() == PERF_RECORD_MISC_USER, patience);
  const auto pause =
      sample.mode() == PERF_RECORD_MISC_USER
          ? paused_.pause_for(given.attributes, head, state_.process->life.program_start)
          : nullptr;
  if (pause && paused_.add_to_earlier(pause, given.layout, head, out)) return true;
  const bool is_in_kernel = sample.mode() != PERF_RECORD_MISC_USER;
  if (!(pause ? make_chain(
                    {given.attributes, head, tail_of(*pause), given.pieces, false, pause.get()})
              : make_chain({given.attributes, head, tail, given.pieces, is_in_kernel, nullptr})))
    return false;

  // Each of the three fields starts with a word of its own, and a copy ends in one too.
  constexpr std::size_t word = sizeof(std::uint64_t);
  const auto old_chain = tail.call_chain.bytes();
  const auto registers = tail.user_registers.values.bytes();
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
  if (pause) paused_.move_to(pause, given.attributes, given.layout, start, out);
  return true;
}

}  // namespace perfhost::capture

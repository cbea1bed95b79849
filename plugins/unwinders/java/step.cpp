#include "unwinders/java/step.hpp"

namespace perfhost::java {
namespace {

// A sample that has no time by our clock is taken to be about as old as a batch gets.
Time time_of(const UnwindFrame& frame) {
  return frame.time() != 0 ? frame.time() : now() - second / 20;
}

class Stepper {
 public:
  Stepper(Vm& vm, const UnwindFrame& frame) : vm_(vm), frame_(frame) {}

  Step run() {
    Place place{frame_.place().offset, frame_.place().is_call};
    if (place.is_return) ++place.address;
    if (!vm_.is_generated(place.address)) return Step::as_usual;
    const auto code = vm_.code_at(moment_, place.address);
    if (!code) return Step::lost;
    if (const auto* interpreter = code->interpreter())
      return step_in_interpreter(*code, *interpreter, place);

    const Blob& blob = code->blob();
    if (place.is_return && is_deopt_handler(blob, place.address)) {
      const auto original = word_at(displaced(sp_, blob.nmethod.original_pc_offset));
      if (!original || !blob.code.holds(*original)) return Step::lost;
      place.address = *original;
    }
    Site& site = code->site_at(memory_, place);
    if (blob.kind == Blob::Kind::continuations) {
      // It brings back a virtual thread's older frames, which wait in the heap until they are
      // returned to. There they were not sampled.
      show(site);
      return Step::other_stack;
    }
    if (!site.is_possible) return Step::lost;
    // The stub by which C calls Java would tell nothing that those two do not.
    const bool is_call_stub = place.is_return && place.address == vm_.call_stub_return(memory_);
    if (is_call_stub) frame_.fold();
    if (!is_call_stub) show(site);
    // Once it has replaced the frame that it came from, the new ones are still to be filled in.
    needs_compiled_caller_ = blob.kind == Blob::Kind::deoptimiser;
    return leave(site.rules);
  }

 private:
  // A deoptimised frame returns there, and keeps its own address in a slot.
  static bool is_deopt_handler(const Blob& blob, Address address) {
    return blob.kind == Blob::Kind::compiled &&
           (address == blob.nmethod.deopt_handler || address == blob.nmethod.deopt_mh_handler);
  }

  Step step_in_interpreter(Code& code, const Interpreter& interpreter, Place place) {
    if (const auto* part = interpreter.frameless_at(place.address)) {
      Site& site = code.site_at(memory_, place);
      if (part->kind == Interpreter::Frameless::Kind::entry && !place.is_return)
        add_entered_method();
      show(site);
      return leave(site.rules);
    }
    namespace slot = cpu::interpreted;
    const Address fp = frame_.get(cpu::fp).value_or(0);
    if (!is_near(fp)) return Step::lost;
    const auto has = [&](std::int32_t offset) { return displaced(fp, offset) >= sp_; };
    if (has(slot::method)) {
      if (!add_interpreted_method(fp, interpreter.starts_method(place.address))) return Step::lost;
    } else {
      if (!interpreter.starts_method(place.address)) return Step::lost;
      add_entered_method();
    }
    frame_.fold();
    return take(interpreted_rule(has(slot::sender_sp))).value_or(Step::lost);
  }

  void add_entered_method() {
    add(vm_.method_at(moment_, frame_.get(cpu::method).value_or(0)).get(), 0);
  }

  bool add_interpreted_method(Address fp, bool is_starting) {
    const auto address = word_at(displaced(fp, cpu::interpreted::method));
    if (!address) return false;
    const auto method = vm_.method_at(moment_, *address);
    std::optional<std::uint32_t> index = 0;
    if (method && !method->is_native() && !is_starting) {
      index = method->index_of(word_at(displaced(fp, cpu::interpreted::bytecode)).value_or(0));
      if (!index) return false;
      // The frame has it as of the last call. The innermost method may have gone on since.
      if (const auto latest = method->index_of(frame_.get(cpu::bytecode).value_or(0));
          latest && has_met_method() == 0)
        index = latest;
    }
    add(method.get(), *index);
    return true;
  }

  std::uint64_t& has_met_method() const { return frame_.scratch()[0]; }

  void add(const Method* method, std::uint32_t bytecode_index) {
    has_met_method() = 1;
    if (method == nullptr) return frame_.add_frame("[unknown method]");
    frame_.add_frame(method->name(), method->path(), method->line_at(bytecode_index));
  }

  void show(Site& site) {
    site.methods.resize(site.position.size());
    for (std::size_t depth = 0; depth < site.position.size(); ++depth) {
      auto& method = site.methods[depth];
      if (!method) method = vm_.method_at(moment_, site.position[depth].method);
    }
    frame_.fold();
    if (!site.stub_name.empty()) frame_.add_frame(site.stub_name);
    for (std::size_t depth = site.position.size(); depth-- != 0;)
      add(site.methods[depth].get(), site.position[depth].bytecode_index);
  }

  Step leave(const FrameRules& rules) {
    for (const auto& rule : rules) {
      if (const auto step = take(rule)) return *step;
      if (is_beyond_copy_) break;
    }
    return Step::lost;
  }

  // Nothing if the rule leads to no caller.
  std::optional<Step> take(const FrameRule& rule) {
    const auto pc = evaluate(rule.pc);
    const auto fp = evaluate(rule.fp);
    Address sp = evaluate(rule.sp).value_or(0);
    if (!pc || !fp || is_beyond_copy_) return std::nullopt;

    const Caller caller = caller_at(*pc);
    if (caller == Caller::none || (caller == Caller::c && !rule.may_return_to_c) ||
        (caller == Caller::resumed && !rule.may_resume))
      return std::nullopt;
    if (caller == Caller::by_frame_pointer) {
      if (!is_near(*fp) || needs_compiled_caller_) return std::nullopt;
      if (!is_near(sp) || sp > *fp) sp = sp_;
    }
    if (!is_near(sp)) return std::nullopt;
    restore(rule);
    frame_.set(PERFHOST_REGISTER_PC, *pc);
    frame_.set(cpu::sp, sp);
    frame_.set(cpu::fp, *fp);
    return caller == Caller::resumed ? Step::interrupted : Step::caller;
  }

  void restore(const FrameRule& rule) {
    boost::container::static_vector<std::pair<Register, Address>, cpu::callee_saved.size()> values;
    for (const auto& [number, value] : rule.restored) {
      if (const auto word = evaluate(value)) values.emplace_back(number, *word);
    }
    for (const auto& [number, word] : values) frame_.set(number, word);
  }

  enum class Caller : std::uint8_t {
    none,
    c,
    by_frame_pointer,  // The interpreter and the call stub find their own stack pointers.
    by_stack_pointer,
    resumed  // The address is in a method, but follows no call.
  };

  Caller caller_at(Address address) try {
    if (!vm_.is_generated(address)) return Caller::c;
    if (address == vm_.call_stub_return(memory_)) return Caller::by_frame_pointer;
    const auto code = vm_.code_at(moment_, address);
    if (!code) return Caller::none;
    if (const auto* interpreter = code->interpreter();
        interpreter != nullptr && interpreter->frameless_at(address) == nullptr)
      return Caller::by_frame_pointer;
    const Blob& blob = code->blob();
    if (is_deopt_handler(blob, address) || blob.kind == Blob::Kind::continuations ||
        code->site_at(memory_, {address, true}).is_possible)
      return Caller::by_stack_pointer;
    return blob.is_nmethod() ? Caller::resumed : Caller::none;
  } catch (const BadMemory&) {
    return Caller::none;
  }

  std::optional<Address> evaluate(const Value& value) {
    auto result = value.is_known() ? frame_.get(value.base) : std::nullopt;
    for (std::size_t step = 0; result; ++step) {
      const Address sum = displaced(*result, value.offsets[step]);
      if (step == value.loads) return sum;
      result = word_at(sum);
    }
    return std::nullopt;
  }

  // Whether it may lie in this frame or the next.
  bool is_near(Address address) const {
    constexpr std::uint64_t largest_frames = 1 << 20;
    return address - sp_ < largest_frames;
  }

  // The host takes a read that fails for a sign that its copy of the stack is too short.
  std::optional<Address> word_at(Address address) {
    if (!is_near(address) || is_beyond_copy_) return std::nullopt;
    const auto word = frame_.word_at(address);
    is_beyond_copy_ = !word;
    return word;
  }

  Vm& vm_;
  const UnwindFrame& frame_;
  ProcessMemory memory_{frame_};
  Moment moment_{memory_, time_of(frame_)};
  Address sp_ = frame_.get(cpu::sp).value_or(0);
  bool is_beyond_copy_ = false;
  bool needs_compiled_caller_ = false;
};

}  // namespace

Step step_generated(Vm& vm, const UnwindFrame& frame) {
  try {
    return Stepper(vm, frame).run();
  } catch (const BadMemory&) {
    return Step::lost;
  }
}

}  // namespace perfhost::java

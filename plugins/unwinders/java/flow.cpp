#include "unwinders/java/flow.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <ranges>

#include "unwinders/java/paged_memory.hpp"

namespace perfhost::java {
namespace {

// Stands for a stack pointer that has been aligned. Only what is stored by it can be found again.
constexpr Register aligned = cpu::registers;

class Search {
 public:
  Search(const Memory& memory, Range range, const Goal& is_goal)
      : memory_(memory), range_(range), is_goal_(is_goal) {}

  std::optional<Exit> run(Address start) {
    paths_.emplace_back(start, State());
    while (!paths_.empty() && (!best_ || best_->kind > Exit::Kind::goal)) {
      auto [address, state] = std::move(paths_.back());
      paths_.pop_back();
      follow(address, state);
    }
    return std::move(best_);
  }

 private:
  void follow(Address address, State& state) {
    constexpr std::size_t most_instructions = 20000;
    while (range_.holds(address)) {
      if (visited_.size() == most_instructions || !visited_.insert(address).second) return;
      const auto instruction = instruction_at(address);
      state.run(instruction);
      if (is_goal_ && is_goal_(instruction)) return offer(Exit::Kind::goal, state);
      switch (instruction.flow) {
        case Flow::trap:
          return;
        case Flow::ret:
          return offer(Exit::Kind::ret, state);
        case Flow::indirect_jump:
          return offer(Exit::Kind::indirect_jump, state, state[instruction.target_register]);
        case Flow::jump:
          if (!range_.holds(instruction.target)) return offer(Exit::Kind::jump, state);
          address = instruction.target;
          break;
        case Flow::branch:
          if (range_.holds(instruction.target)) paths_.emplace_back(instruction.target, state);
          [[fallthrough]];
        default:
          address = instruction.end;
      }
    }
  }

  Instruction instruction_at(Address address) const {
    std::array<char, cpu::longest_instruction> buffer{};
    const auto code = std::span(buffer).first(std::min(buffer.size(), range_.end - address));
    require(memory_.read(address, code));
    return cpu::decode({code.data(), code.size()}, address);
  }

  void offer(Exit::Kind kind, const State& state, const Value& target = {}) {
    if (!best_ || kind < best_->kind) best_ = {kind, state, target};
  }

  PagedMemory memory_;
  Range range_;
  const Goal& is_goal_;
  std::vector<std::pair<Address, State>> paths_;
  boost::unordered_flat_set<Address> visited_;
  std::optional<Exit> best_;
};

}  // namespace

Value Value::plus(std::int32_t offset) const {
  Value sum = *this;
  const bool overflows = __builtin_add_overflow(offsets[loads], offset, &sum.offsets[loads]);
  return base == no_register || overflows ? Value() : sum;
}

Value Value::loaded() const {
  Value word = *this;
  return is_known() && ++word.loads < offsets.size() ? word : Value();
}

State::State() {
  for (Register number = 0; number < cpu::registers; ++number) registers_[number].base = number;
}

Value State::word_at(const Value& address) const {
  for (const auto& [place, word] : std::views::reverse(stored_)) {
    if (place == address) return word;
  }
  return address.loaded();
}

void State::run(const Instruction& instruction) {
  for (const auto& effect : instruction.effects) apply(effect);
  for (Register number = 0; number < cpu::registers; ++number) {
    if ((instruction.clobbered >> number & 1) != 0) registers_[number] = {};
  }
}

void State::apply(const Effect& effect) {
  if (effect.target >= cpu::registers) return;
  Value& target = registers_[effect.target];
  const Value source = (*this)[effect.source];
  switch (effect.kind) {
    case Effect::Kind::copy:
      target = source.plus(effect.number);
      break;
    case Effect::Kind::load:
      target = word_at(source.plus(effect.number));
      break;
    case Effect::Kind::store:
      if (const Value address = target.plus(effect.number);
          (effect.target == cpu::sp || effect.target == cpu::fp) && address.base != no_register) {
        std::erase_if(stored_, [&](const auto& each) { return each.first == address; });
        stored_.emplace_back(address, source);
      }
      break;
    case Effect::Kind::align:
      std::erase_if(stored_, [](const auto& each) { return each.first.base == aligned; });
      target = {.base = aligned};
  }
}

std::optional<Exit> find_exit(const Memory& memory, Range range, Address start,
                              const Goal& is_goal) {
  return Search(memory, range, is_goal).run(start);
}

}  // namespace perfhost::java

#include "unwinders/node/frame_shape.hpp"

#include <Zydis/Decoder.h>

#include <array>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_set>
#include <vector>

namespace perfhost::node {
namespace {

using Kind = FrameShape::Kind;
using Operand = ZydisDecodedOperand;

constexpr FrameShape unknown{Kind::unknown};

struct Instruction {
  ZydisDecodedInstruction info;
  std::array<Operand, ZYDIS_MAX_OPERAND_COUNT> operands;
};

bool is_register(const Operand& operand, ZydisRegister name) {
  return operand.type == ZYDIS_OPERAND_TYPE_REGISTER && operand.reg.value == name;
}

bool is_based_on(const Operand& operand, ZydisRegister name) {
  return operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.base == name;
}

// Its number in the instruction set, if it is a general register or a part of one.
std::optional<std::size_t> number_of(const Operand& operand) {
  if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER) return std::nullopt;
  const auto whole =
      ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand.reg.value);
  if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15) return std::nullopt;
  return whole - ZYDIS_REGISTER_RAX;
}

// One way through the code. For each register and stack slot, it knows where the value was at
// first.
class Path {
 public:
  explicit Path(std::uint64_t start) : address(start) {
    constexpr std::array dwarf_numbers = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    for (std::size_t index = 0; index < registers_.size(); ++index)
      registers_[index] = {Kind::in_register, dwarf_numbers[index]};
  }

  FrameShape above_top(std::int64_t bytes) const {
    const std::int64_t slot = top_ + bytes;
    if (const auto written = slots_.find(slot); written != slots_.end()) return written->second;
    return slot >= 0 && slot < far ? FrameShape{Kind::on_stack, static_cast<int>(slot)} : unknown;
  }

  void run(const Instruction& instruction) {
    const auto& [first, second] = std::tie(instruction.operands[0], instruction.operands[1]);
    const auto mnemonic = instruction.info.mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_PUSH) {
      const auto value = get(first);
      slots_[top_ -= 8] = value;
    } else if (mnemonic == ZYDIS_MNEMONIC_POP) {
      const auto value = above_top(0);
      top_ += 8;
      set(first, value);
    } else if (const auto bytes = stack_growth(instruction)) {
      top_ -= *bytes;
    } else if (instruction.info.operand_count_visible != 0 &&
               (first.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0) {
      set(first, mnemonic == ZYDIS_MNEMONIC_MOV ? get(second) : unknown);
    }
  }

  std::uint64_t address;
  bool has_just_added = false;

 private:
  static constexpr std::int64_t far = 1 << 20;

  static std::optional<std::int64_t> stack_growth(const Instruction& instruction) {
    const auto& by = instruction.operands[1];
    const auto mnemonic = instruction.info.mnemonic;
    if (!is_register(instruction.operands[0], ZYDIS_REGISTER_RSP)) return std::nullopt;
    if (mnemonic == ZYDIS_MNEMONIC_LEA && is_slot(by)) return -by.mem.disp.value;
    if (by.type != ZYDIS_OPERAND_TYPE_IMMEDIATE) return std::nullopt;
    if (mnemonic == ZYDIS_MNEMONIC_SUB) return by.imm.value.s;
    if (mnemonic == ZYDIS_MNEMONIC_ADD) return -by.imm.value.s;
    return std::nullopt;
  }

  static bool is_slot(const Operand& operand) {
    return is_based_on(operand, ZYDIS_REGISTER_RSP) && operand.mem.index == ZYDIS_REGISTER_NONE;
  }

  FrameShape get(const Operand& operand) const {
    if (operand.size != 64) return unknown;
    if (is_slot(operand)) return above_top(operand.mem.disp.value);
    const auto number = number_of(operand);
    return number ? registers_[*number] : unknown;
  }

  void set(const Operand& operand, FrameShape value) {
    if (is_register(operand, ZYDIS_REGISTER_RSP) ||
        (is_based_on(operand, ZYDIS_REGISTER_RSP) && !is_slot(operand))) {
      slots_.clear();
      top_ = -far;
    } else if (is_slot(operand)) {
      slots_[top_ + operand.mem.disp.value] = value;
    } else if (const auto number = number_of(operand)) {
      registers_[*number] = value;
    }
  }

  std::array<FrameShape, 16> registers_;
  std::map<std::int64_t, FrameShape> slots_;
  std::int64_t top_ = 0;  // From the first stack pointer.
};

class Search {
 public:
  Search(const CodeBytes& code, CodeStyle style) : code_(code), style_(style) {
    ZydisDecoderInit(&decoder_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  }

  FrameShape run(std::uint64_t start) {
    constexpr std::size_t most_instructions = 2000;
    bool has_left = false;
    for (paths_.emplace_back(start); !paths_.empty() && seen_.size() < most_instructions;) {
      auto path = std::move(paths_.back());
      paths_.pop_back();
      const auto shape = step(std::move(path));
      if (shape && *shape != unknown) return *shape;
      has_left = has_left || shape;
    }
    // What never returns has called something that throws, and so has a frame.
    return has_left ? unknown : FrameShape{};
  }

 private:
  // Gives an answer, or else queues the paths that go on from this one.
  std::optional<FrameShape> step(Path path) {
    Instruction instruction{};
    const auto bytes = code_(path.address);
    if (!seen_.insert(path.address).second ||
        !ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder_, bytes.data(), bytes.size(),
                                             &instruction.info, instruction.operands.data())))
      return std::nullopt;
    const auto& first = instruction.operands[0];
    const auto mnemonic = instruction.info.mnemonic;
    const auto category = instruction.info.meta.category;
    path.address += instruction.info.length;
    if (mnemonic == ZYDIS_MNEMONIC_INT3 || mnemonic == ZYDIS_MNEMONIC_UD2) return std::nullopt;
    if (mnemonic == ZYDIS_MNEMONIC_MOV && is_register(first, ZYDIS_REGISTER_RBP) &&
        is_register(instruction.operands[1], ZYDIS_REGISTER_RSP))
      return path.above_top(8);
    if (needs_frame(instruction)) return FrameShape{};
    if (category == ZYDIS_CATEGORY_RET) return path.above_top(0);

    const bool is_jump = category == ZYDIS_CATEGORY_UNCOND_BR;
    if ((is_jump || category == ZYDIS_CATEGORY_COND_BR) &&
        first.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
      paths_.push_back(path);
      paths_.back().address += first.imm.value.u;
      if (is_jump) return std::nullopt;
    } else if (is_jump && !is_switch(path, first)) {
      return style_ == CodeStyle::javascript ? std::nullopt : std::optional(path.above_top(0));
    }
    path.has_just_added =
        mnemonic == ZYDIS_MNEMONIC_ADD && is_register(instruction.operands[1], ZYDIS_REGISTER_R10);
    path.run(instruction);
    paths_.push_back(std::move(path));
    return std::nullopt;
  }

  // One of its cases comes next. Its table is at R10, and holds addresses or distances.
  static bool is_switch(const Path& path, const Operand& target) {
    return path.has_just_added ||
           (is_based_on(target, ZYDIS_REGISTER_R10) && target.mem.index != ZYDIS_REGISTER_NONE);
  }

  bool needs_frame(const Instruction& instruction) const {
    const auto mnemonic = instruction.info.mnemonic;
    const auto& [first, second] = std::tie(instruction.operands[0], instruction.operands[1]);
    if (mnemonic == ZYDIS_MNEMONIC_LEAVE) return true;
    if (mnemonic == ZYDIS_MNEMONIC_POP && is_register(first, ZYDIS_REGISTER_RBP)) return true;
    if (mnemonic == ZYDIS_MNEMONIC_MOV && is_register(first, ZYDIS_REGISTER_RBP)) return true;
    if (is_register(first, ZYDIS_REGISTER_RSP) &&
        (is_register(second, ZYDIS_REGISTER_RBP) || is_based_on(second, ZYDIS_REGISTER_RBP)))
      return true;
    return style_ != CodeStyle::builtin &&
           (is_based_on(first, ZYDIS_REGISTER_RBP) || is_based_on(second, ZYDIS_REGISTER_RBP));
  }

  const CodeBytes& code_;
  CodeStyle style_;
  ZydisDecoder decoder_{};
  std::vector<Path> paths_;
  std::unordered_set<std::uint64_t> seen_;
};

}  // namespace

FrameShape shape_at(std::uint64_t address, const CodeBytes& code, CodeStyle style) {
  return Search(code, style).run(address);
}

}  // namespace perfhost::node

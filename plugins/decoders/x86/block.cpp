#include "block.hpp"

#include <Zydis/Decoder.h>

namespace perfhost::x86 {
namespace {

constexpr std::size_t most_instructions = 1024;

constexpr std::uint32_t jump = PERFHOST_FLOW_BRANCH;
constexpr std::uint32_t call = jump | PERFHOST_FLOW_CALL;
constexpr std::uint32_t back = jump | PERFHOST_FLOW_RETURN;

std::pair<Exit, std::uint32_t> classify(const ZydisDecodedInstruction& instruction) {
  const bool is_relative = instruction.raw.imm[0].is_relative != 0;
  const bool is_far = instruction.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;
  switch (instruction.mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
      return {is_relative ? Exit::jump : Exit::indirect, jump};
    case ZYDIS_MNEMONIC_CALL:
      return {is_relative ? Exit::call : is_far ? Exit::indirect : Exit::indirect_call, call};
    case ZYDIS_MNEMONIC_RET:
      return {is_far ? Exit::indirect : Exit::near_return, back};
    case ZYDIS_MNEMONIC_SYSCALL:
    case ZYDIS_MNEMONIC_SYSENTER:
      return {Exit::indirect, call | PERFHOST_FLOW_SYSTEM_CALL};
    case ZYDIS_MNEMONIC_SYSRET:
    case ZYDIS_MNEMONIC_SYSEXIT:
      return {Exit::indirect, back | PERFHOST_FLOW_SYSTEM_CALL};
    case ZYDIS_MNEMONIC_INT:
    case ZYDIS_MNEMONIC_INT1:
    case ZYDIS_MNEMONIC_INT3:
      return {Exit::indirect, call | PERFHOST_FLOW_INTERRUPT};
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_IRETQ:
      return {Exit::indirect, back | PERFHOST_FLOW_INTERRUPT};
    case ZYDIS_MNEMONIC_VMLAUNCH:
    case ZYDIS_MNEMONIC_VMRESUME:
      return {Exit::indirect, call | PERFHOST_FLOW_GUEST_ENTRY};
    case ZYDIS_MNEMONIC_XBEGIN:  // Zydis counts it a branch. An abort is traced as an interrupt is.
      return {Exit::none, 0};
    default:
      if (instruction.meta.category != ZYDIS_CATEGORY_COND_BR || !is_relative) break;
      return {Exit::conditional, jump | PERFHOST_FLOW_CONDITIONAL};
  }
  return {Exit::none, 0};
}

ZydisDecoder make_decoder(std::uint32_t address_bits) {
  ZydisDecoder decoder{};
  if (address_bits == 64) {
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  } else if (address_bits == 32) {
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
  } else {
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_16, ZYDIS_STACK_WIDTH_16);
  }
  return decoder;
}

}  // namespace

std::optional<Block> decode_block(TraceBytes code, std::uint32_t address_bits) {
  const ZydisDecoder decoder = make_decoder(address_bits);
  Block block;
  ZydisDecodedInstruction instruction;
  while (block.exit == Exit::none && block.lengths.size() < most_instructions) {
    const auto rest = code.subspan(block.size);
    const auto status =
        ZydisDecoderDecodeInstruction(&decoder, nullptr, rest.data(), rest.size(), &instruction);
    if (!ZYAN_SUCCESS(status)) break;
    block.lengths.push_back(instruction.length);
    block.last_offset = block.size;
    block.size += instruction.length;
    std::tie(block.exit, block.flow) = classify(instruction);
    if (block.exit != Exit::none && instruction.raw.imm[0].is_relative != 0) {
      block.displacement = static_cast<std::int32_t>(instruction.raw.imm[0].value.s);
    }
  }
  if (block.lengths.empty()) return std::nullopt;
  return block;
}

}  // namespace perfhost::x86

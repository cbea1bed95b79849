#include "engine/unwind/call_frame_info.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <cstdlib>

#include "engine/symbols/dwarf/section_dwarf.hpp"

namespace perfhost::unwind {
namespace {

Expression copy_expression(const Dwarf_Op* operations, std::size_t count) {
  Expression expression;
  for (const auto& each : std::span(operations, count)) {
    expression.push_back({each.atom, each.number, each.number2});
  }
  return expression;
}

RegisterRule classify(unsigned number, Expression expression) {
  using Kind = RegisterRule::Kind;
  const auto code = expression.front().code;
  if (code == DW_OP_call_frame_cfa && expression.size() == 1) return {number};
  if (code == DW_OP_call_frame_cfa && expression.size() == 2 &&
      expression[1].code == DW_OP_plus_uconst) {
    return {number, Kind::saved_at_offset, expression[1].first};
  }
  const bool is_value = expression.back().code == DW_OP_stack_value;
  if (is_value) expression.pop_back();
  const bool is_register = code == DW_OP_regx || (code >= DW_OP_reg0 && code <= DW_OP_reg31);
  return {number, is_value || is_register ? Kind::value_of_expression : Kind::saved_at_expression,
          0, std::move(expression)};
}

std::optional<Rule> decode(Dwarf_Frame* frame, const Architecture& architecture) {
  Rule rule;
  const int return_register = dwarf_frame_info(frame, nullptr, nullptr, &rule.is_signal_frame);
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  const bool is_far = return_register > 0 &&
                      static_cast<unsigned>(return_register) == architecture.far_return_column;
  if (return_register < 0 || (!is_far && return_register >= static_cast<int>(most_registers)) ||
      dwarf_frame_cfa(frame, &operations, &count) != 0 || count == 0) {
    return std::nullopt;
  }
  rule.return_register =
      is_far ? architecture.program_counter : static_cast<unsigned>(return_register);
  if (count == 1 && operations->atom == DW_OP_bregx) {
    rule.base_register = static_cast<unsigned>(operations->number);
    rule.base_offset = operations->number2;
  } else {
    rule.base_expression = copy_expression(operations, count);
  }

  // longjmp and setcontext base their rules on a buffer, and restore the stack pointer from it.
  const bool switches_stack = rule.base_expression.empty() &&
                              rule.base_register != architecture.stack_pointer &&
                              rule.base_register != architecture.frame_pointer;
  for (unsigned number = 0; number < most_registers; ++number) {
    const bool is_return = number == rule.return_register;
    const bool matters = is_return || rule.is_signal_frame ||
                         (switches_stack && number == architecture.stack_pointer) ||
                         std::ranges::count(architecture.callee_saved, number) != 0;
    std::array<Dwarf_Op, 3> storage{};
    if (!matters ||
        dwarf_frame_register(frame, is_return ? return_register : static_cast<int>(number),
                             storage.data(), &operations, &count) != 0) {
      continue;
    }
    // No operations and a pointer means undefined. libdw's defaults say that of rbx by mistake, so
    // believe it of the return address alone.
    if (count == 0 && operations != nullptr && is_return) rule.is_outermost = true;
    if (count != 0) rule.registers.push_back(classify(number, copy_expression(operations, count)));
  }
  rule.keeps_frame_pointer = keeps_frame_pointer(rule, architecture);
  return rule;
}

// No linker writes rules for ARM's PLT. Its stubs only jump, and its header pushes one pair first.
std::optional<Rule> rule_in_plt(const symbols::ElfFile& file, std::uint64_t address,
                                const Architecture& architecture) {
  using namespace std::string_view_literals;
  if (architecture.link_register == 0) return std::nullopt;
  for (const auto* name : {".plt", ".iplt"}) {
    const auto* section = file.section(name);
    if (section == nullptr || address - section->header.sh_addr >= section->header.sh_size)
      continue;
    const std::uint64_t offset = address - section->header.sh_addr;
    const auto header = section->bytes().substr(0, 32);
    const bool has_pushed = offset < header.size() && header.find("\xf0\x7b\xbf\xa9"sv) < offset;
    return Rule{.base_register = architecture.stack_pointer,
                .base_offset = has_pushed ? 16U : 0U,
                .return_register = architecture.link_register};
  }
  return std::nullopt;
}

}  // namespace

void EndFrameTable::operator()(Dwarf_CFI_s* table) const { dwarf_cfi_end(table); }

std::optional<Rule> rule_in_table(Dwarf_CFI_s* table, std::uint64_t address,
                                  const Architecture& architecture, std::uint64_t* row_start) {
  Dwarf_Frame* frame = nullptr;
  if (dwarf_cfi_addrframe(table, address, &frame) != 0) return std::nullopt;
  const std::unique_ptr<Dwarf_Frame, decltype(&std::free)> owner(frame, &std::free);
  dwarf_frame_info(frame, row_start, nullptr, nullptr);
  return decode(frame, architecture);
}

void CallFrameInfo::End::operator()(Dwarf* dwarf) const { dwarf_end(dwarf); }

CallFrameInfo::CallFrameInfo(symbols::LocatedFiles files, const Architecture& architecture)
    : files_(std::move(files)), architecture_(&architecture), runtime_(files_.open_runtime()) {
  if (!runtime_) return;
  const auto* compatible = architecture.compatible;
  if (compatible != nullptr && compatible->machine == runtime_->header().e_machine)
    architecture_ = compatible;
  segments_ = runtime_->load_segments();
  eh_frame_.reset(dwarf_getcfi_elf(runtime_->get()));
}

// Opening DWARF inflates all of it, so this waits until .eh_frame has no answer.
Dwarf_CFI* CallFrameInfo::debug_frame() {
  if (!std::exchange(tried_debug_frame_, true)) {
    debug_ = files_.debug_path.empty() ? files_.open_runtime() : files_.open_debug();
    if (debug_) dwarf_.reset(symbols::begin_debug_frame(*debug_));
  }
  return dwarf_getcfi(dwarf_.get());
}

std::optional<Rule> CallFrameInfo::rule_at(std::uint64_t file_offset, std::uint64_t* row_start) {
  const auto address = segments_.address_of(file_offset);
  if (!address || !runtime_) return std::nullopt;
  if (auto rule = rule_in_table(eh_frame_.get(), *address, *architecture_, row_start)) return rule;
  if (auto rule = rule_in_plt(*runtime_, *address, *architecture_)) return rule;
  return rule_in_table(debug_frame(), *address, *architecture_);
}

}  // namespace perfhost::unwind

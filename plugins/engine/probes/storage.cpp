#include "engine/probes/storage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <span>

#include "engine/probes/registers.hpp"

namespace perfhost::probes {
namespace {

using Expression = std::span<const Dwarf_Op>;

constexpr auto optimised_out = "has been optimised out there";
constexpr auto computed = "is not stored there, and a probe cannot compute it";

// GCC describes a parameter as it comes in with an empty range, if the first statement changes it.
Expression expression_at(Dwarf_Attribute& attribute, std::uint64_t address, bool is_entry) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  for (std::ptrdiff_t next = 0; (next = dwarf_getlocations(&attribute, next, &base, &start, &end,
                                                           &operations, &count)) > 0;) {
    if (start <= address && (address < end || (is_entry && address == start))) {
      return {operations, count};
    }
  }
  return {};
}

Expression only_expression(const Entry& entry, unsigned name) {
  auto attribute = entry.attribute(name);
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (!attribute || dwarf_getlocation(&*attribute, &operations, &count) != 0) return {};
  return {operations, count};
}

Storage constant(std::uint64_t value) {
  return {fmt::format("\\{}", static_cast<std::int64_t>(value))};
}

class Evaluator {
 public:
  Evaluator(Program& program, const Place& place) : program_(program), place_(place) {}

  Storage locate(Dwarf_Attribute attribute) const {
    return evaluate(expression_at(attribute, place_.address, place_.is_entry), &attribute);
  }

 private:
  Storage evaluate(Expression expression, Dwarf_Attribute* attribute) const {
    if (expression.empty()) throw Unreadable(optimised_out);
    auto storage = first_step(expression.front(), attribute);
    for (const auto& operation : expression.subspan(1)) {
      if (operation.atom == DW_OP_plus_uconst && storage.is_in_memory) {
        storage.offset += static_cast<std::int64_t>(operation.number);
      } else if (operation.atom == DW_OP_deref && storage.is_in_memory) {
        storage = storage.target(program_, place_);
      } else if (operation.atom == DW_OP_stack_value && storage.offset == 0 &&
                 !storage.base.empty()) {
        storage.is_in_memory = false;
      } else if (operation.atom == DW_OP_form_tls_address ||
                 operation.atom == DW_OP_GNU_push_tls_address) {
        throw Unreadable("is thread-local, which a probe cannot read");
      } else {
        throw Unreadable(operation.atom == DW_OP_piece ? "is stored in pieces there" : computed);
      }
    }
    return storage;
  }

  Storage first_step(const Dwarf_Op& operation, Dwarf_Attribute* attribute) const {
    const unsigned code = operation.atom;
    const auto number = static_cast<std::int64_t>(operation.number);
    if (code >= DW_OP_reg0 && code <= DW_OP_reg31) return {name_of(code - DW_OP_reg0)};
    if (code >= DW_OP_breg0 && code <= DW_OP_breg31) {
      return {name_of(code - DW_OP_breg0), true, number};
    }
    if (code >= DW_OP_lit0 && code <= DW_OP_lit31) return constant(code - DW_OP_lit0);
    if (code >= DW_OP_const1u && code <= DW_OP_consts) return constant(operation.number);
    switch (code) {
      case DW_OP_regx:
        return {name_of(operation.number)};
      case DW_OP_bregx:
        return {name_of(operation.number), true, static_cast<std::int64_t>(operation.number2)};
      case DW_OP_addr:
        return {"", true, number};
      case DW_OP_addrx:
        return {"", true, indexed_address(operation, attribute)};
      case DW_OP_fbreg:
        return in_frame(number);
      case DW_OP_call_frame_cfa:
        return frame_address();
      case DW_OP_entry_value:
      case DW_OP_GNU_entry_value:
        throw Unreadable(optimised_out);
      default:
        throw Unreadable(computed);
    }
  }

  std::string name_of(std::uint64_t number) const {
    auto name = register_by_number(program_.machine(), number);
    if (name.empty()) throw Unreadable("is in a register that a probe cannot read");
    return name;
  }

  static std::int64_t indexed_address(const Dwarf_Op& operation, Dwarf_Attribute* attribute) {
    Dwarf_Attribute holder;
    Dwarf_Addr address = 0;
    if (dwarf_getlocation_attr(attribute, &operation, &holder) != 0 ||
        dwarf_formaddr(&holder, &address) != 0) {
      throw Unreadable(optimised_out);
    }
    return static_cast<std::int64_t>(address);
  }

  Storage in_frame(std::int64_t offset) const {
    auto attribute = place_.scopes.front().attribute(DW_AT_frame_base);
    if (!attribute) throw Unreadable(optimised_out);
    const auto expression = expression_at(*attribute, place_.address, false);
    if (!expression.empty() && expression.front().atom == DW_OP_fbreg) throw Unreadable(computed);
    auto storage = evaluate(expression, &*attribute);
    storage.is_in_memory = true;
    storage.offset += offset;
    return storage;
  }

  Storage frame_address() const {
    const std::unique_ptr<Dwarf_CFI, decltype(&dwarf_cfi_end)> own(
        dwarf_getcfi_elf(program_.file()->get()), &dwarf_cfi_end);
    for (auto* table : {own.get(), dwarf_getcfi(program_.sources()->get())}) {
      Dwarf_Frame* frame = nullptr;
      if (dwarf_cfi_addrframe(table, place_.address, &frame) != 0) continue;
      const std::unique_ptr<Dwarf_Frame, decltype(&std::free)> owner(frame, &std::free);
      Dwarf_Op* operations = nullptr;
      std::size_t count = 0;
      if (dwarf_frame_cfa(frame, &operations, &count) == 0 && count != 0 &&
          operations->atom != DW_OP_fbreg && operations->atom != DW_OP_call_frame_cfa) {
        return evaluate({operations, count}, nullptr);
      }
    }
    throw Unreadable("is on the stack, and nothing describes the frame there");
  }

  Program& program_;
  const Place& place_;
};

}  // namespace

std::string Storage::text(const Program& program, const Place& place) const {
  if (!is_in_memory) return base;
  if (base.empty()) return program.memory_at(static_cast<std::uint64_t>(offset), place.address);
  return fmt::format("{:+}({})", offset, base);
}

Storage storage_of(const Entry& variable, Program& program, const Place& place) {
  if (const auto location = variable.attribute(DW_AT_location)) {
    return Evaluator(program, place).locate(*location);
  }
  if (const auto value = variable.number(DW_AT_const_value)) return constant(*value);
  // Another unit defines it.
  const auto linked = variable.text(DW_AT_linkage_name);
  const auto* symbol = variable.attribute(DW_AT_external)
                           ? program.symbol_named(linked.empty() ? variable.name() : linked)
                           : nullptr;
  if (symbol == nullptr) throw Unreadable(optimised_out);
  return {"", true, static_cast<std::int64_t>(symbol->address)};
}

bool needs_prologue(const Entry& function) {
  const auto base = only_expression(function, DW_AT_frame_base);
  const bool counts_from_caller = !base.empty() && base.front().atom == DW_OP_call_frame_cfa;
  return std::ranges::any_of(function.children(), [&](const Entry& child) {
    if (child.tag() != DW_TAG_formal_parameter) return false;
    const auto location = only_expression(child, DW_AT_location);
    if (location.empty()) return false;
    const auto& first = location.front();
    if (first.atom != DW_OP_fbreg) return first.atom >= DW_OP_breg0 && first.atom <= DW_OP_breg31;
    return !counts_from_caller || static_cast<std::int64_t>(first.number) < 0;
  });
}

}  // namespace perfhost::probes

#include "unwinders/node/functions.hpp"

#include <fmt/format.h>

namespace perfhost::node {
namespace {

struct Declaration {
  std::string name;
  std::string inferred_name;
  int start = 0;
};

// A compiled function keeps these in its ScopeInfo, after the variables of its context.
std::optional<Declaration> read_declaration(Heap& heap, Tagged shared) {
  const auto& layout = heap.layout();
  const Tagged scope = heap.as(layout.type.scope, heap.field(shared, layout.shared.name));
  if (scope == 0) return std::nullopt;
  const auto slot = [&](std::int64_t index) { return heap.field(scope, 8 + 8 * index); };
  const std::uint64_t flags = layout.has_plain_scope_flags ? slot(0) : slot(0) >> 32;
  constexpr int most_listed_names = 74;  // More are in a hash table.
  const std::int64_t locals = small_integer(slot(2)).value_or(0);
  std::int64_t next = layout.scope_variables + locals + (locals > most_listed_names ? 1 : locals);

  Declaration found;
  const auto take_name = [&](std::string& name, int slots) {
    const Tagged string = slot(std::exchange(next, next + slots));
    if (!heap.is_string(string)) return small_integer(string) || heap.type_of(string) >= 0;
    const auto text = heap.text_of(string, 1 << 16);
    if (text) name = to_utf8(*text);
    return text.has_value();
  };
  constexpr std::uint64_t has_name = 3 << 12, has_inferred_name = 1 << 14;
  if ((flags & has_name) != 0 && !take_name(found.name, 2)) return std::nullopt;
  if ((flags & has_inferred_name) != 0 && !take_name(found.inferred_name, 1)) return std::nullopt;
  const auto start = small_integer(slot(layout.scope_variables > 3 ? 3 : next));
  if (!start) return std::nullopt;
  found.start = *start;
  return found;
}

std::string name_of(const Declaration& declared, const Script& script) {
  const auto& [name, inferred_name, start] = declared;
  if (name.empty() && !inferred_name.empty()) return inferred_name;
  if (name.empty()) {
    return fmt::format("(anonymous {}:{}:{})", script.file_name(), script.line_at(start),
                       script.column_at(start));
  }
  const auto owner = script.class_at(start);
  return owner.empty() || owner == name ? name : fmt::format("{}.{}", owner, name);
}

std::optional<Function> read_function(Heap& heap, Tagged shared, const Script& script, int id) {
  // The body of a CommonJS module is a function of a kind of its own.
  constexpr std::uint32_t syntax_mask = 7 << 7, wrapped = 4 << 7;
  const auto flags = heap.field<std::uint32_t>(shared, heap.layout().shared.flags);
  if (id == 0 || (flags & syntax_mask) == wrapped)
    return Function{.name = fmt::format("(top level {})", script.file_name()), .script = &script};
  const auto declared = read_declaration(heap, shared);
  if (!declared) return std::nullopt;
  return Function{.name = name_of(*declared, script), .script = &script, .start = declared->start};
}

}  // namespace

const Functions::KnownScript* Functions::script_at(Heap& heap, Moment moment, Tagged script) {
  if (script == 0) return nullptr;
  const std::pair key(script, Script::id_of(heap, script));
  if (const auto known = scripts_.find(key); known != scripts_.end()) return &known->second;
  auto read = Script::read(heap, script);
  if (!read) return nullptr;
  return &scripts_.emplace(key, KnownScript{std::move(*read), moment.now}).first->second;
}

const Function* Functions::of_shared(Heap& heap, Moment moment, Tagged shared) {
  const Tagged script = script_of(heap, shared);
  const std::pair identity(Script::id_of(heap, script),
                           heap.field<int>(shared, heap.layout().shared.flags + 4));
  const auto* home = script_at(heap, moment, script);
  if (home == nullptr) return nullptr;
  const std::pair key(&home->script, identity.second);
  if (const auto known = functions_.find(key); known != functions_.end()) return &known->second;
  auto function = read_function(heap, shared, home->script, identity.second);
  if (!function || script_of(heap, shared) != script) return nullptr;
  function->identity = identity;
  function->script_seen = home->seen;
  return &functions_.emplace(key, std::move(*function)).first->second;
}

std::optional<Bytecode> Functions::read_bytecode(Heap& heap, Moment moment,
                                                 const FrameSlots& slots) {
  const auto& layout = heap.layout();
  const Tagged shared = owners_.find(heap, moment, slots);
  const auto* function = of_shared(heap, moment, shared);
  if (function == nullptr) return std::nullopt;
  const auto table = heap.bytes_of(heap.field(slots.bytecode, layout.bytecode.positions));
  return Bytecode{function, shared, heap.length_of(slots.bytecode),
                  OffsetTable::of_positions(table, layout.marks_breakable_positions),
                  Sighting(moment)};
}

void Functions::check(Heap& heap, Moment moment, const FrameSlots& slots, Bytecode& known) {
  if (bytecode_of(heap, known.shared) == slots.bytecode &&
      of_shared(heap, moment, known.shared) == known.function)
    return known.sighting.confirm(moment);
  auto found = read_bytecode(heap, moment, slots);
  if (!found) {
    const bool has_ended = !heap.is_alive() && !is_churning(moment);
    return has_ended ? known.sighting.outlive() : known.sighting.miss(moment);
  }
  if (found->function->identity != known.function->identity) {
    note_reuse(moment, *known.function, *found->function);
    found->sighting.succeed(known.sighting, moment);
  }
  known = std::move(*found);
}

const Bytecode* Functions::of_frame(Heap& heap, Moment moment, const FrameSlots& slots) {
  auto known = bytecodes_.find(slots.bytecode);
  if (known == bytecodes_.end()) {
    auto found = read_bytecode(heap, moment, slots);
    if (!found) return nullptr;
    known = bytecodes_.emplace(slots.bytecode, std::move(*found)).first;
  } else if (known->second.sighting.needs_check(moment)) {
    check(heap, moment, slots, known->second);
  }
  const auto& bytecode = known->second;
  const bool is_certain =
      bytecode.sighting.holds(moment) && !may_be_successor(moment, *bytecode.function);
  return is_certain ? &bytecode : nullptr;
}

void Functions::note_reuse(Moment moment, const Function& before, const Function& after) {
  // A script that was read just now lies where one did that was read only a little earlier.
  constexpr std::uint64_t short_life = 1'000'000'000;
  if (after.script_seen > moment.sampled && before.script_seen + short_life > moment.sampled)
    last_reuse_ = moment.now;
}

bool Functions::is_churning(Moment moment) const {
  constexpr std::uint64_t calm = 2'000'000'000;
  return last_reuse_ != 0 && moment.sampled < last_reuse_ + calm;
}

}  // namespace perfhost::node

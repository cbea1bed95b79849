#pragma once

#include <functional>
#include <map>
#include <string>

namespace perfhost::node {

// The values of the v8dbg_* symbols, by their names without that prefix.
using Constants = std::map<std::string, int, std::less<>>;

// Where one release of V8 keeps things. An offset is in bytes, from the start of its object.
struct Layout {
  // Throws std::runtime_error, with the reason, for a build that cannot be read.
  static Layout of(int major, int minor, const Constants& constants);

  struct Types {
    int map, script, shared, scope, bytecode, interpreter_data, debug_info, feedback;
    int code, instructions, bytes, trusted_bytes, weak_list, first_function;
  } type{};
  struct {
    int data, name, script, flags;
  } shared{};  // Of a SharedFunctionInfo, which all closures of a function share.
  struct {
    int constants, positions, start;
  } bytecode{};
  struct {
    int data, table, flags, size, header;
    bool holds_instructions;  // Or else an InstructionStream does, which points at it.
  } code{};
  struct {
    int literals, optimization_id, shared, inlinings;
    bool wraps_shared;
  } deoptimization{};  // These are indexes.
  struct {
    int regexp, interpreted, baseline;
  } code_kind{};
  struct {
    int wasm, js_to_wasm;
  } frame_type{};
  int function_shared = 0;
  int scope_variables = 0;  // An index.
  bool has_plain_scope_flags = false;
  bool marks_breakable_positions = false;
  // For each width of operands in turn, the size of each bytecode. It may be empty.
  std::string bytecode_sizes;
};

}  // namespace perfhost::node

#include "unwinders/node/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>

namespace perfhost::node {
namespace {

// Those of Node 18, 20, 22, 24 and 26. The symbols leave out too much for any other to be trusted.
constexpr std::array releases = {1002, 1103, 1204, 1306, 1406};

// The name of a field or a type goes on with its C++ type, which differs between releases.
class Lookup {
 public:
  explicit Lookup(const Constants& constants) : constants_(constants) {}

  int operator()(const std::string& name, std::optional<int> otherwise = {}) const {
    if (const auto found = constants_.find(name); found != constants_.end()) return found->second;
    const auto found = constants_.lower_bound(name + "__");
    if (found != constants_.end() && found->first.starts_with(name + "__")) return found->second;
    if (!otherwise) throw std::runtime_error("it lacks the symbol v8dbg_" + name);
    return *otherwise;
  }

 private:
  const Constants& constants_;
};

Layout::Types types_of(const Lookup& value) {
  return {.map = value("type_Map"),
          .script = value("type_Script"),
          .shared = value("type_SharedFunctionInfo"),
          .scope = value("type_ScopeInfo"),
          .bytecode = value("type_BytecodeArray"),
          .interpreter_data = value("type_InterpreterData"),
          .debug_info = value("type_DebugInfo"),
          .feedback = value("type_FeedbackVector"),
          .code = value("type_Code"),
          .instructions = value("type_InstructionStream", value("type_Code")),
          .bytes = value("type_ByteArray"),
          .trusted_bytes = value("type_TrustedByteArray", value("type_ByteArray")),
          .weak_list = value("type_WeakArrayList"),
          .first_function = value("FirstJSFunctionType", value("type_JSFunction"))};
}

void describe_code(Layout& layout, int release, const Lookup& value) {
  const bool has_trusted_space = release >= 1204;
  layout.bytecode = {.constants = has_trusted_space ? 40 : 16,
                     .positions = has_trusted_space ? 24 : 32,
                     .start = value("class_BytecodeArray__data")};
  const bool is_one_object = layout.type.instructions == layout.type.code;
  layout.code = {.data = value("class_Code__deoptimization_data", has_trusted_space ? 8 : 16),
                 .table = value("class_Code__source_position_table", has_trusted_space ? 16 : 24),
                 .flags = value("class_Code__flags", 48),
                 .size = value("class_Code__instruction_size", 56),
                 .header = value(is_one_object ? "class_Code__instruction_start"
                                               : "class_InstructionStream__instruction_start"),
                 .holds_instructions = is_one_object};
  const int wrapper = value("DeoptimizationDataWrappedSharedFunctionInfoIndex", 0);
  layout.deoptimization = {
      .literals = value("DeoptimizationDataLiteralArrayIndex", 2),
      .optimization_id = value("DeoptimizationDataOptimizationIdIndex", 5),
      .shared = wrapper != 0 ? wrapper : value("DeoptimizationDataSharedFunctionInfoIndex", 6),
      .inlinings = value("DeoptimizationDataInliningPositionsIndex", 7),
      .wraps_shared = wrapper != 0};
  layout.code_kind = {.regexp = release >= 1406 ? 4 : 3,
                      .interpreted = value("CodeKindInterpretedFunction"),
                      .baseline = value("CodeKindBaseline")};
}

}  // namespace

Layout Layout::of(int major, int minor, const Constants& constants) {
  const auto is_this = [&](int each) { return each / 100 == major && each % 100 == minor; };
  if (std::ranges::none_of(releases, is_this)) {
    throw std::runtime_error(fmt::format(
        "its V8 is {}.{}, and only those of Node 18, 20, 22, 24 and 26 are known", major, minor));
  }
  const int release = major * 100 + minor;
  const Lookup value(constants);
  if (value("TaggedSize") != 8) throw std::runtime_error("it was built with pointer compression");

  Layout layout;
  layout.type = types_of(value);
  layout.shared = {
      .data = value("class_SharedFunctionInfo__function_data", 8),
      .name = value("class_SharedFunctionInfo__name_or_scope_info"),
      .script = value(release >= 1204 ? "class_SharedFunctionInfo__script"
                                      : "class_SharedFunctionInfo__script_or_debug_info"),
      .flags = value("class_SharedFunctionInfo__flags")};
  describe_code(layout, release, value);
  layout.frame_type = {.wasm = value("frametype_WasmFrame", -1),
                       .js_to_wasm = value("frametype_JsToWasmFrame", -1)};
  layout.function_shared = value("class_JSFunction__shared");
  layout.scope_variables = value("scopeinfo_idx_first_vars");
  layout.has_plain_scope_flags = release >= 1306;
  layout.marks_breakable_positions = release >= 1406;
  return layout;
}

}  // namespace perfhost::node

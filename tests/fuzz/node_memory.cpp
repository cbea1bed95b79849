// The heap of a Node process is read late, and may hold any bytes by then.
#include <cstdlib>
#include <cstring>

#include "targets.hpp"
#include "unwinders/node/process.hpp"

namespace perfhost::fuzz {
namespace {

using node::Tagged;

constexpr node::Address heap_start = 0x10000;

// As Node 20 has it.
node::Layout node_layout() {
  auto layout = node::Layout::of(11, 3,
                                 {{"TaggedSize", 8},
                                  {"type_Map", 255},
                                  {"type_Script", 167},
                                  {"type_SharedFunctionInfo", 262},
                                  {"type_ScopeInfo", 261},
                                  {"type_BytecodeArray", 191},
                                  {"type_InterpreterData", 159},
                                  {"type_DebugInfo", 153},
                                  {"type_FeedbackVector", 249},
                                  {"type_Code", 245},
                                  {"type_InstructionStream", 252},
                                  {"type_ByteArray", 190},
                                  {"type_WeakArrayList", 270},
                                  {"type_JSFunction", 2066},
                                  {"class_BytecodeArray__data", 54},
                                  {"class_InstructionStream__instruction_start", 16},
                                  {"class_SharedFunctionInfo__name_or_scope_info", 16},
                                  {"class_SharedFunctionInfo__script_or_debug_info", 32},
                                  {"class_SharedFunctionInfo__flags", 48},
                                  {"class_JSFunction__shared", 24},
                                  {"CodeKindInterpretedFunction", 10},
                                  {"CodeKindBaseline", 11},
                                  {"scopeinfo_idx_first_vars", 3}});
  layout.bytecode_sizes = std::string(3 * 200, '\1');
  return layout;
}

constexpr Tagged smi(std::uint32_t value) { return Tagged{value} << 32; }

// A heap with one method, as bytecode, as baseline code, and inlined into itself.
class SyntheticHeap {
 public:
  SyntheticHeap() {
    using namespace std::string_literals;
    const auto& type = layout.type;
    const Tagged name = add(cons_string, {smi(4), string("wo"), string("rk")});
    const Tagged scope =
        add(type.scope, {smi(7 << 12), 0, 0, name, 0, string(""), smi(16), smi(36)});
    const Tagged positions = bytes("\x01\x44\x02\x0c");
    bytecode = add(type.bytecode, {smi(4), 0, 0, positions, 0, 0x0909ULL << 48, 0x0909});
    const Tagged source = string("class Job {\nwork() {\n`${/[/]/}`; '' } }");
    const Tagged path = string("file:///a%20b.js");
    const Tagged list = add(array, {smi(1), 0});
    const Tagged script = add(type.script, {source, path, 0, 0, 0, 0, 0, smi(7), 0, 0, list});
    const Tagged shared = add(type.shared, {bytecode, scope, 0, script, 0, smi(1)});
    set(list, 16, shared | 2);
    roots = append({add(type.weak_list, {smi(1), smi(1), script | 2})}) - 1;
    closure = add(type.first_function, {0, 0, shared});

    const auto instructions = "\x55\x48\x89\xe5\x50\x74\x01\x58\xe8\0\0\0\0\x48\x8b\xe5\x5d\xc3"s;
    baseline = code(11, bytecode, bytes("\x04\x04\x04"), instructions);
    const Tagged literals = add(array, {smi(1), shared});
    const Tagged inlinings = bytes("\x2e"s + std::string(15, '\0'));
    const Tagged data = add(array, {smi(8), 0, smi(1), literals, 0, 0, smi(3), shared, inlinings});
    optimized = code(13, data, bytes("\x02\xdc\x80\x80\x80\x10"), instructions);
  }

  const node::Layout layout = node_layout();
  std::string image;
  Tagged bytecode = 0;
  Tagged closure = 0;
  node::Address roots = 0;
  node::Address baseline = 0;
  node::Address optimized = 0;

 private:
  static constexpr int flat_string = 8, cons_string = 41, array = 175;

  Tagged append(std::initializer_list<Tagged> words) {
    const Tagged object = heap_start + image.size() + 1;
    image.append(reinterpret_cast<const char*>(words.begin()), 8 * words.size());
    return object;
  }

  Tagged map_of(int type) {
    if (maps_.empty()) maps_[layout.type.map] = append({heap_start + 1, smi(255)});
    if (!maps_.contains(type))
      maps_[type] = append({heap_start + 1, smi(static_cast<std::uint32_t>(type))});
    return maps_[type];
  }

  Tagged add(int type, std::initializer_list<Tagged> fields, std::string tail = {}) {
    const Tagged object = append({map_of(type)});
    append(fields);
    tail.resize((tail.size() + 7) / 8 * 8);
    image += tail;
    return object;
  }

  void set(Tagged object, std::size_t offset, Tagged value) {
    std::memcpy(&image[object - 1 - heap_start + offset], &value, sizeof(value));
  }

  Tagged string(const std::string& text) { return add(flat_string, {text.size() << 32}, text); }
  Tagged bytes(const std::string& data) {
    return add(layout.type.bytes, {data.size() << 32}, data);
  }

  node::Address code(Tagged kind, Tagged data, Tagged table, const std::string& instructions) {
    const Tagged object = add(layout.type.code, {0, data, table, 0, 0, kind, instructions.size()});
    map_of(layout.type.instructions);
    while (image.size() % 32 != 16) append({0});
    const Tagged stream = add(layout.type.instructions, {object}, instructions);
    set(object, 32, stream);
    return stream + 15;
  }

  std::map<int, Tagged> maps_;
};

}  // namespace

// The process is first seen whole, so that its caches are checked against the input too.
bool read_node_memory(std::string_view input) {
  const SyntheticHeap sound;
  std::string names;
  const auto add = [&](const node::SourceFrame& frame) {
    if (frame.name.empty()) std::abort();
    names += std::string(frame.name) + std::string(frame.path) + std::to_string(frame.line) + ";";
  };
  const auto look = [&](node::Process& process, std::string image, std::uint64_t time) {
    image.resize((image.size() / node::page_size + 1) * node::page_size);
    const node::Memory memory = [&](node::Address address, std::span<char> buffer) {
      const std::uint64_t at = address - heap_start;
      return at < image.size() && image.copy(buffer.data(), buffer.size(), at) == buffer.size();
    };
    node::MachineFrame frame{.moment = {time, time + 1},
                             .marker = sound.closure,
                             .slots = {.bytecode = sound.bytecode, .roots = sound.roots},
                             .saved_offset = smi(53)};
    process.add_unoptimized(memory, frame, add);  // With no closure, it has to search.
    frame.slots.closure = sound.closure;
    process.add_unoptimized(memory, frame, add);
    for (const auto start : {sound.baseline, sound.optimized}) {
      for (frame.address = start; frame.address < start + 18; ++frame.address)
        process.add_generated(memory, frame, add);
    }
  };
  node::Process known(sound.layout);
  look(known, sound.image, 1);
  look(known, std::string(input), 10);
  names.clear();
  node::Process fresh(sound.layout);
  look(fresh, std::string(input), 10);
  return names.starts_with("Job.work/a b.js2;Job.work/a b.js2;") &&
         names.find("Job.work/a b.js3;Job.work/a b.js3;") != std::string::npos;
}

Seeds node_memory_seeds() { return {SyntheticHeap().image}; }

}  // namespace perfhost::fuzz

#include "java_image.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace perfhost::fuzz {
namespace {

using namespace std::string_literals;

// Each field is a word, as the tables would allow. Those of an nmethod follow those of any blob.
const std::map<std::string, std::vector<std::string>>& java_types() {
  static const std::map<std::string, std::vector<std::string>> types = {
      {"GrowableArrayBase", {"_len"}},
      {"GrowableArray<int>", {"", "_data"}},
      {"VirtualSpace", {"_low_boundary", "_high_boundary"}},
      {"CodeHeap", {"_memory", "", "_segmap", "_log2_segment_size"}},
      {"HeapBlock", {""}},
      {"HeapBlock::Header", {"_used"}},
      {"CodeBlob",
       {"_name", "_size", "_frame_size", "_frame_complete_offset", "_code_begin", "_code_end",
        "_code_offset", "_data_offset", "_oop_maps", "_mutable_data", "_mutable_data_size",
        "_relocation_size"}},
      {"CompiledMethod",
       {"_method", "_deopt_handler_begin", "_deopt_mh_handler_begin", "_scopes_data_begin"}},
      {"nmethod",
       {"_method", "_deopt_handler_offset", "_deopt_mh_handler_offset", "_scopes_data_offset",
        "_compile_id", "_stub_offset", "_exception_offset", "_orig_pc_offset", "_scopes_pcs_offset",
        "_metadata_offset", "_dependencies_offset", "_immutable_data", "_immutable_data_size"}},
      {"PcDesc", {"_pc_offset", "_scope_decode_offset"}},
      {"ImmutableOopMapSet", {"_count"}},
      {"ImmutableOopMapPair", {"_pc_offset"}},
      {"StubQueue", {"_stub_buffer", "_queue_end"}},
      {"InterpreterCodelet", {"_size", "_description"}},
      {"Method", {"_constMethod"}},
      {"ConstMethod",
       {"_constants", "_constMethod_size", "_flags", "_flags._flags", "_code_size", "_name_index"}},
      {"ConstantPool", {"_pool_holder", "_length", "_source_file_name_index"}},
      {"Klass", {"_name"}},
      {"Symbol", {"_length", "_body"}},
      {"PerfDataPrologue", {"entry_offset", "num_entries"}},
      {"PerfDataEntry", {"entry_length", "name_offset", "data_offset"}}};
  return types;
}

std::uint64_t java_offset(const std::string& type, std::size_t index) {
  const bool extends_blob = type == "nmethod" || type == "CompiledMethod";
  return 8 * (index + (extends_blob ? java_types().at("CodeBlob").size() : 0));
}

std::uint64_t java_size(const std::string& type) {
  return java_offset(type, java_types().at(type).size());
}

// With their values, unless those are addresses.
constexpr auto java_symbols = std::to_array<std::pair<std::string_view, std::uint64_t>>(
    {{"gHotSpotVMStructs", 0},
     {"gHotSpotVMTypes", 0},
     {"_ZN12StubCodeDesc5_listE", 0},
     {"gHotSpotVMStructEntryArrayStride", 32},
     {"gHotSpotVMStructEntryTypeNameOffset", 0},
     {"gHotSpotVMStructEntryFieldNameOffset", 8},
     {"gHotSpotVMStructEntryIsStaticOffset", 16},
     {"gHotSpotVMStructEntryOffsetOffset", 24},
     {"gHotSpotVMStructEntryAddressOffset", 24},
     {"gHotSpotVMTypeEntryArrayStride", 16},
     {"gHotSpotVMTypeEntryTypeNameOffset", 0},
     {"gHotSpotVMTypeEntrySizeOffset", 8}});

constexpr unsigned log2_segment_size = 6;

}  // namespace

std::uint64_t JavaImage::offset_of_symbol(std::string_view name) {
  for (std::uint64_t offset = 8; const auto& [each, value] : java_symbols) {
    if (each == name) return offset;
    offset += 8;
  }
  return 0;
}

JavaImage::JavaImage(int release) : release_(release), bytes_(registers - start + 24, '\0') {
  const Address main = add_method("main");
  const Address outer = add_method("outer");
  const Address inner = add_method("inner");

  const Address heap = add("", 1 << log2_segment_size);
  // push rbp; mov rbp,rsp; and rsp,-16; push rax; pop rax; leave; ret
  const Address stub =
      add_blob("StubRoutines", "\x55\x48\x89\xe5\x48\x83\xe4\xf0\x50\x58\xc9\xc3", 0) +
      java_size("nmethod");
  const Address compiled = add_nmethod(outer, inner);
  const Address interpreted = add_interpreter();
  add_heap(heap);
  set(start + offset_of_symbol("_ZN12StubCodeDesc5_listE"),
      add_words({0, 0, add_text("copy"), stub, stub + 12}));

  Address bytecode = 0;
  std::memcpy(&bytecode, &bytes_[main - start], sizeof(bytecode));
  bytecode += java_size("ConstMethod") + 2;
  const Address sp = add("");
  const Address fp = sp + 13 * sizeof(Address);
  add_words({compiled, 0, 0, fp, interpreted, bytecode, 0, 0, 0, 0, main, 0, fp + 16, 0, 0});
  set(registers, stub);
  set(registers + 8, sp);

  set_static("Abstract_VM_Version::_vm_major_version", static_cast<std::uint64_t>(release));
  set_static("StubRoutines::_call_stub_return_address", 1);
  add_counters();
  add_tables();
}

JavaImage::Address JavaImage::add(std::string_view bytes, std::size_t alignment) {
  bytes_.resize((bytes_.size() + alignment - 1) / alignment * alignment);
  bytes_ += bytes;
  return start + bytes_.size() - bytes.size();
}

JavaImage::Address JavaImage::add_words(const std::vector<std::uint64_t>& words) {
  return add({reinterpret_cast<const char*>(words.data()), 8 * words.size()});
}

JavaImage::Address JavaImage::add_struct(const std::string& type, const Fields& fields,
                                         std::string_view tail) {
  const Address address = add(std::string(java_size(type), '\0').append(tail));
  set_fields(address, type, fields);
  return address;
}

void JavaImage::set(Address address, std::uint64_t value) {
  std::memcpy(&bytes_[address - start], &value, sizeof(value));
}

void JavaImage::set_fields(Address address, const std::string& type, const Fields& fields) {
  const auto& names = java_types().at(type);
  for (const auto& [name, value] : fields) {
    const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    set(address + java_offset(type, index), value);
  }
}

void JavaImage::set_static(const std::string& name, std::uint64_t value) {
  statics_[name] = add_words({value});
}

std::string JavaImage::compressed(const std::vector<std::uint32_t>& numbers) const {
  const std::uint32_t excluded = release_ >= 21 ? 1 : 0;
  const std::uint32_t low = 192 - excluded;
  std::string bytes;
  for (std::uint32_t number : numbers) {
    for (; number >= low; number = (number - low) / 64)
      bytes += static_cast<char>(192 + (number - low) % 64);
    bytes += static_cast<char>(number + excluded);
  }
  return bytes;
}

JavaImage::Address JavaImage::add_symbol(const std::string& text) {
  const Address symbol = add_words({text.size()});
  add(text);
  return symbol;
}

// Its first two bytecodes are on line 7. The rest are a loop, on line 300.
JavaImage::Address JavaImage::add_method(const std::string& name) {
  const Address holder = add_words({add_symbol("a/B+0x0800")});
  const std::vector<Address> constants = {0, add_symbol(name), add_symbol("B.java")};
  const Address pool = add_struct(
      "ConstantPool", {{"_pool_holder", holder}, {"_length", 3}, {"_source_file_name_index", 2}});
  add_words(constants);
  const auto tail = "\0\0\0\xa7\xff\xff\x07\xff"s + compressed({2 * 2, 2 * 293}) + '\0';
  return add_words({add_struct("ConstMethod",
                               {{"_constants", pool},
                                {"_constMethod_size", java_size("ConstMethod") / 8 + 2},
                                {"_flags", 1},
                                {"_flags._flags", 1},
                                {"_code_size", 6},
                                {"_name_index", 1}},
                               tail)});
}

JavaImage::Address JavaImage::add_blob(const std::string& name, std::string_view code,
                                       std::uint64_t frame_words) {
  blocks_.push_back(add("\1", 1 << log2_segment_size));
  const Address blob = add_struct("nmethod", {}, code);
  const std::uint64_t begin = java_size("nmethod");
  const std::uint64_t end = begin + code.size();
  set_fields(blob, "CodeBlob",
             {{"_name", add_text(name)},
              {"_size", end},
              {"_frame_size", frame_words},
              {"_code_begin", blob + begin},
              {"_code_end", blob + end},
              {"_code_offset", begin},
              {"_data_offset", end}});
  return blob;
}

// Gives the return address of the call in its loop, which has no mark.
JavaImage::Address JavaImage::add_nmethod(Address outer, Address inner) {
  // push rbp; sub rsp,16; jz trap; loop: call; jnz loop; add rsp,16; pop rbp; ret; trap: call; hlt
  const auto code =
      "\x55\x48\x83\xec\x10\x74\x0d\xe8\0\0\0\x80\x75\xf9\x48\x83\xc4\x10\x5d\xc3\xe8\0\0\0\x80\xf4"s;
  const Address blob = add_blob("nmethod", code, 4);
  const Address begin = blob + java_size("nmethod");
  const Address metadata = add_words({outer, inner});
  const auto scope_bytes = '\0' + compressed({0, 1, 1, 1, 2, 3});
  const Address scopes = add(scope_bytes);
  const Address marks = add_words({12, 1, 25, 4});
  const Address marks_end = add(scope_bytes);  // Where the newer layout has them.
  const Address oop_maps = add_words({1, 25});
  const Address base = release_ >= 25 ? scopes : blob;
  set_fields(blob, "CodeBlob",
             {{"_oop_maps", oop_maps}, {"_mutable_data", metadata}, {"_mutable_data_size", 16}});
  set_fields(blob, "CompiledMethod",
             {{"_scopes_data_begin", release_ >= 25 ? marks_end - base : scopes}});
  set_fields(blob, "nmethod",
             {{"_method", outer},
              {"_stub_offset", begin + code.size() - blob},
              {"_exception_offset", begin + code.size() - blob},
              {"_scopes_pcs_offset", marks - base},
              {"_metadata_offset", metadata - blob},
              {"_dependencies_offset", marks_end - blob},
              {"_immutable_data", base},
              {"_immutable_data_size", oop_maps - base}});
  return begin + 12;
}

// Gives an address that a call returns to.
JavaImage::Address JavaImage::add_interpreter() {
  const auto header = std::string(java_size("InterpreterCodelet"), '\0');
  // pop rax; push rax; push rbp; mov rbp,rsp; push r13. Then: nop; nop; leave; pop r13; jmp r13
  const auto entry = header + "\x58\x50\x55\x48\x89\xe5\x41\x55";
  const auto exit = header + "\x90\x90\xc9\x41\x5d\x41\xff\xe5";
  const Address first = add_blob("Interpreter", entry + exit, 0) + java_size("nmethod");
  set_fields(first, "InterpreterCodelet",
             {{"_size", entry.size()},
              {"_description", add_text("method entry point (kind = zerolocals)")}});
  set_fields(first + entry.size(), "InterpreterCodelet", {{"_size", exit.size()}});
  set_static("AbstractInterpreter::_code", add_words({first, entry.size() + exit.size()}));
  return first + entry.size() + header.size();
}

void JavaImage::add_heap(Address low) {
  const Address high = add("");
  std::string map;
  for (Address segment = low; segment < high; segment += 1 << log2_segment_size)
    map += std::ranges::count(blocks_, segment) != 0 ? '\0' : '\1';
  const Address heap = add_words({low, high, add(map), log2_segment_size});
  set_static("CodeCache::_heaps", add_words({1, add_words({heap})}));
}

void JavaImage::add_counters() {
  const Address prologue =
      add_struct("PerfDataPrologue", {{"entry_offset", 16}, {"num_entries", 1}});
  add_struct("PerfDataEntry", {{"name_offset", 32}, {"data_offset", 24}}, std::string(8, '\0'));
  add_text("java.cls.unloadedClasses");
  set_static("PerfMemory::_prologue", prologue);
}

void JavaImage::add_tables() {
  std::vector<std::uint64_t> fields;
  std::vector<std::uint64_t> types;
  for (const auto& [type, names] : java_types()) {
    const Address type_name = add_text(type);
    types.insert(types.end(), {type_name, java_size(type)});
    for (std::size_t index = 0; index < names.size(); ++index)
      fields.insert(fields.end(), {type_name, add_text(names[index]), 0, java_offset(type, index)});
  }
  for (const auto& [name, address] : statics_) {
    const auto colons = name.find("::");
    fields.insert(fields.end(), {add_text(name.substr(0, colons)),
                                 add_text(name.substr(colons + 2)), 1, address});
  }
  fields.push_back(0);
  types.push_back(0);
  for (const auto& [name, value] : java_symbols) {
    if (value != 0) set(start + offset_of_symbol(name), value);
  }
  set(start + offset_of_symbol("gHotSpotVMStructs"), add_words(fields));
  set(start + offset_of_symbol("gHotSpotVMTypes"), add_words(types));
}

}  // namespace perfhost::fuzz

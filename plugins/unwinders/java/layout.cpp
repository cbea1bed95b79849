#include "unwinders/java/layout.hpp"

namespace perfhost::java {
namespace {

void read_code_cache(const VmStructs& vm, Layout& layout) {
  layout.array = {.length = vm["GrowableArrayBase::_len"], .data = vm["GrowableArray<int>::_data"]};
  layout.heap = {.size = vm["CodeHeap"],
                 .low = vm["CodeHeap::_memory"] + vm["VirtualSpace::_low_boundary"],
                 .high = vm["CodeHeap::_memory"] + vm["VirtualSpace::_high_boundary"],
                 .segment_map = vm["CodeHeap::_segmap"] + vm["VirtualSpace::_low_boundary"],
                 .log2_segment_size = vm["CodeHeap::_log2_segment_size"]};
  layout.block = {.size = vm["HeapBlock"], .used = vm["HeapBlock::Header::_used"]};
  const bool is_compact = layout.has_compact_blobs();
  layout.blob = {.name = vm["CodeBlob::_name"],
                 .size = vm["CodeBlob::_size"],
                 .frame_size = vm["CodeBlob::_frame_size"],
                 .frame_complete = vm["CodeBlob::_frame_complete_offset"],
                 .code_begin = vm[is_compact ? "CodeBlob::_code_offset" : "CodeBlob::_code_begin"],
                 .code_end = vm[is_compact ? "CodeBlob::_data_offset" : "CodeBlob::_code_end"],
                 .oop_maps = vm["CodeBlob::_oop_maps"]};
  layout.stub_queue = {.buffer = vm["StubQueue::_stub_buffer"], .end = vm["StubQueue::_queue_end"]};
  layout.codelet = {.header = vm["InterpreterCodelet"],
                    .size = vm["InterpreterCodelet::_size"],
                    .description = vm["InterpreterCodelet::_description"]};
}

void read_nmethod(const VmStructs& vm, Layout& layout) {
  auto& nmethod = layout.nmethod;
  nmethod.size = vm["nmethod"];
  nmethod.compile_id = vm["nmethod::_compile_id"];
  nmethod.stubs = vm["nmethod::_stub_offset"];
  nmethod.exception_handler = vm["nmethod::_exception_offset"];
  nmethod.original_pc = vm["nmethod::_orig_pc_offset"];
  nmethod.scopes_pcs = vm["nmethod::_scopes_pcs_offset"];
  if (layout.has_compact_blobs()) {
    nmethod.method = vm["nmethod::_method"];
    nmethod.deopt_handler = vm["nmethod::_deopt_handler_offset"];
    nmethod.deopt_mh_handler = vm["nmethod::_deopt_mh_handler_offset"];
    nmethod.scopes_data = vm["nmethod::_scopes_data_offset"];
    nmethod.immutable_data = vm["nmethod::_immutable_data"];
    nmethod.immutable_size = vm["nmethod::_immutable_data_size"];
    nmethod.mutable_data = vm["CodeBlob::_mutable_data"];
    nmethod.mutable_size = vm["CodeBlob::_mutable_data_size"];
    nmethod.relocation_size = vm["CodeBlob::_relocation_size"];
  } else {
    nmethod.method = vm["CompiledMethod::_method"];
    nmethod.deopt_handler = vm["CompiledMethod::_deopt_handler_begin"];
    nmethod.deopt_mh_handler = vm["CompiledMethod::_deopt_mh_handler_begin"];
    nmethod.scopes_data = vm["CompiledMethod::_scopes_data_begin"];
    nmethod.metadata = vm["nmethod::_metadata_offset"];
    nmethod.dependencies = vm["nmethod::_dependencies_offset"];
  }
  layout.pc_desc = {.size = vm["PcDesc"],
                    .pc = vm["PcDesc::_pc_offset"],
                    .scope = vm["PcDesc::_scope_decode_offset"]};
  require(layout.pc_desc.size >= 8);
  layout.oop_maps = {.size = vm["ImmutableOopMapSet"],
                     .count = vm["ImmutableOopMapSet::_count"],
                     .pair_size = vm["ImmutableOopMapPair"],
                     .pair_pc = vm["ImmutableOopMapPair::_pc_offset"]};
}

void read_metadata(const VmStructs& vm, Layout& layout) {
  layout.method_const_method = vm["Method::_constMethod"];
  layout.const_method = {
      .size = vm["ConstMethod"],
      .constants = vm["ConstMethod::_constants"],
      .words = vm["ConstMethod::_constMethod_size"],
      .flags = vm[layout.release >= 21 ? "ConstMethod::_flags._flags" : "ConstMethod::_flags"],
      .code_size = vm["ConstMethod::_code_size"],
      .name_index = vm["ConstMethod::_name_index"]};
  layout.constant_pool = {.size = vm["ConstantPool"],
                          .holder = vm["ConstantPool::_pool_holder"],
                          .length = vm["ConstantPool::_length"],
                          .source_file_index = vm["ConstantPool::_source_file_name_index"]};
  layout.class_name = vm["Klass::_name"];
  layout.symbol = {.length = vm["Symbol::_length"], .body = vm["Symbol::_body"]};
}

}  // namespace

Layout Layout::read(const Memory& memory, const VmStructs& structs) {
  Layout layout;
  layout.release = memory.value<int>(structs["Abstract_VM_Version::_vm_major_version"]);
  if (layout.release != 17 && layout.release != 21 && layout.release != 25) {
    throw BadMemory("it is release " + std::to_string(layout.release) +
                    ", and only 17, 21 and 25 are known");
  }
  layout.statics = {.heaps = structs["CodeCache::_heaps"],
                    .interpreter = structs["AbstractInterpreter::_code"],
                    .call_stub_return = structs["StubRoutines::_call_stub_return_address"],
                    .perf_data = structs["PerfMemory::_prologue"]};
  layout.perf_data = {.first_entry = structs["PerfDataPrologue::entry_offset"],
                      .entries = structs["PerfDataPrologue::num_entries"],
                      .entry_length = structs["PerfDataEntry::entry_length"],
                      .name = structs["PerfDataEntry::name_offset"],
                      .data = structs["PerfDataEntry::data_offset"]};
  read_code_cache(structs, layout);
  read_nmethod(structs, layout);
  read_metadata(structs, layout);
  return layout;
}

}  // namespace perfhost::java

#pragma once

#include "unwinders/java/vm_structs.hpp"

namespace perfhost::java {

// Where one build of HotSpot keeps what is read of it. Each member is named after HotSpot's own.
struct Layout {
  using Offset = std::uint64_t;

  // Throws BadMemory, with the reason, for a release that is not known.
  static Layout read(const Memory& memory, const VmStructs& structs);

  // A blob's header then has offsets for addresses, and an nmethod's tables lie outside of it.
  bool has_compact_blobs() const { return release >= 25; }
  // Compressed numbers then leave out the byte 0.
  bool excludes_zero_bytes() const { return release >= 21; }

  int release = 0;

  struct {
    Address heaps, interpreter, call_stub_return, perf_data;
  } statics{};

  struct {
    Offset length, data;
  } array{};
  struct {
    Offset size, low, high, segment_map, log2_segment_size;
  } heap{};
  struct {
    Offset size, used;
  } block{};

  struct {
    Offset name, size, frame_size, frame_complete, code_begin, code_end, oop_maps;
  } blob{};
  struct {
    Offset size, method, compile_id, stubs, exception_handler, deopt_handler, deopt_mh_handler,
        original_pc, scopes_pcs, scopes_data;
    Offset metadata, dependencies;  // Without compact blobs.
    Offset immutable_data, immutable_size, mutable_data, mutable_size, relocation_size;  // With.
  } nmethod{};
  struct {
    Offset size, pc, scope;
  } pc_desc{};
  struct {
    Offset size, count, pair_size, pair_pc;
  } oop_maps{};

  struct {
    Offset buffer, end;
  } stub_queue{};
  struct {
    Offset header, size, description;
  } codelet{};

  Offset method_const_method = 0;
  struct {
    Offset size, constants, words, flags, code_size, name_index;
  } const_method{};
  struct {
    Offset size, holder, length, source_file_index;
  } constant_pool{};
  Offset class_name = 0;
  struct {
    Offset length, body;
  } symbol{};

  struct {
    Offset first_entry, entries, entry_length, name, data;
  } perf_data{};
};

}  // namespace perfhost::java

#pragma once

#include <optional>
#include <vector>

#include "unwinders/java/layout.hpp"

namespace perfhost::java {

struct Range {
  Address begin = 0;
  Address end = 0;

  bool holds(Address address) const { return address >= begin && address < end; }
  std::uint64_t size() const { return end - begin; }
  bool operator==(const Range&) const = default;
};

// What an nmethod, the code of one compilation, has beyond any blob.
struct Nmethod {
  Address method = 0;
  std::uint32_t compile_id = 0;
  // Its own code is followed by stubs for its calls, and those by handlers.
  Address stubs = 0;
  Address exception_handler = 0;
  Address deopt_handler = 0;
  Address deopt_mh_handler = 0;
  std::int32_t original_pc_offset = 0;  // In a frame that has been deoptimised.
  Range pc_descs;
  Range scopes;
  Range metadata;
  Address oop_maps = 0;

  bool operator==(const Nmethod&) const = default;
};

// The header of a piece of generated code.
struct Blob {
  enum class Kind : std::uint8_t {
    compiled,
    native_wrapper,
    interpreter,
    adapter,  // From one calling convention to the other.
    deoptimiser,
    continuations,
    stub
  };

  Address address = 0;
  Kind kind = Kind::stub;
  Address name_address = 0;
  std::string name;
  Range code;
  std::int32_t frame_size = 0;  // In bytes, with the return address. 0 if it has no fixed one.
  std::int32_t frame_complete_offset = 0;
  Nmethod nmethod;  // For the first two kinds.

  bool is_nmethod() const { return kind == Kind::compiled || kind == Kind::native_wrapper; }
  bool operator==(const Blob&) const = default;
};

class CodeCache {
 public:
  CodeCache(const Memory& memory, const Layout& layout);

  bool holds(Address address) const { return heap_of(address) != nullptr; }
  // Throws BadMemory if there is none.
  Blob blob_at(const Memory& memory, Address address) const;
  // One read.
  bool still_has(const Memory& memory, const Blob& blob) const;

 private:
  struct Heap {
    Range range;
    Address segment_map;
    unsigned log2_segment_size;
  };

  const Heap* heap_of(Address address) const;
  // Nothing if its block is free.
  std::optional<Blob> read_blob(const Memory& memory, Address address, const Blob* known) const;
  Nmethod nmethod_of(std::string_view header, Address address) const;

  const Layout& layout_;
  std::vector<Heap> heaps_;
};

}  // namespace perfhost::java

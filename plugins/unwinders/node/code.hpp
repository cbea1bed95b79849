#pragma once

#include "unwinders/node/frame_shape.hpp"
#include "unwinders/node/functions.hpp"

namespace perfhost::node {

// An object in V8's heap that holds machine code.
struct Code {
  enum class Kind : std::uint8_t { interpreter, baseline, optimized, regexp, stub };

  // What tells it from any other code that may come to lie in its place.
  struct Header {
    Address start = 0;
    int size = 0;
    Kind kind = Kind::stub;
    Tagged data = 0;  // Baseline code's bytecode, or optimised code's deoptimisation data.
    Tagged table = 0;
    int optimization_id = 0;
  };

  struct Inlining {
    const Function* function;  // Null if it is not known.
    Position call;
  };

  FrameShape shape_at(Address address);
  // If not, a sample at that address was in other code.
  bool may_stop_at(Address address, bool is_call);

  Header header;
  Sighting sighting;
  std::string instructions = {};
  const Function* function = nullptr;  // Of optimised code.
  std::vector<Inlining> inlinings = {};
  OffsetTable table = {};
  std::unordered_map<Address, FrameShape> shapes = {};
};

// The machine code of one process. Its address is all that it takes to find some.
class CodeCache {
 public:
  explicit CodeCache(Functions& functions) : functions_(functions) {}

  // Null if there is none, or it may not be what ran there at the time of the sample.
  Code* find(Heap& heap, Moment moment, Address address);
  // Whether `find` has seen no code of the heap's anywhere near.
  bool is_foreign(Address address) const { return foreign_pages_.contains(address / page_size); }
  std::size_t size() const { return by_start_.size() + foreign_pages_.size(); }

 private:
  Code* known_at(Address address);
  void check(Heap& heap, Moment moment, Code& known);
  Code* add(Heap& heap, Moment moment, const Code::Header& header);
  void read_optimized(Heap& heap, Moment moment, Code& code);
  Code* discover(Heap& heap, Moment moment, Address address);

  Functions& functions_;
  std::map<Address, Code> by_start_;
  std::unordered_map<Address, std::uint64_t> foreign_pages_;  // And when they were found so.
};

}  // namespace perfhost::node

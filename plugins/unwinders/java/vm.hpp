#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>

#include "unwinders/java/code.hpp"
#include "unwinders/java/unloading.hpp"

namespace perfhost::java {

// The memory as it is now, and the earlier time that is asked about.
struct Moment {
  const Memory& memory;
  Time time;
};

// What is known of one running JVM. It frees and reuses the memory of code and methods, so each
// is known for a span of time. A sample after that span has it checked again. Samples come in
// batches, so that costs one read for each batch.
class Vm {
 public:
  Vm(const Memory& memory, const Layout& layout, Address stub_list);
  Vm(const Vm&) = delete;
  Vm& operator=(const Vm&) = delete;

  bool is_generated(Address address) const { return code_cache_.holds(address); }
  // Where Java returns to C.
  Address call_stub_return(const Memory& memory);

  // Both give null if it is too late to know, and throw BadMemory if there is no such thing.
  std::shared_ptr<Code> code_at(const Moment& moment, Address address);
  std::shared_ptr<const Method> method_at(const Moment& moment, Address address);

 private:
  template <typename Thing>
  struct Known {
    std::shared_ptr<Thing> thing;
    Time from;
    Time until;

    std::shared_ptr<Thing> at(Time time) const { return time >= from ? thing : nullptr; }
  };

  std::shared_ptr<Code> read_code(const Moment& moment, Address address);
  std::shared_ptr<const Method> read_method(const Moment& moment, Address address,
                                            const Known<const Method>* known);
  Time start_of_trust(const Memory& memory, Time replaced_was_seen);
  bool has_ended(const Memory& memory);
  bool outlasts(Time until, Time time) const;

  Layout layout_;
  CodeCache code_cache_;
  Unloading unloading_;
  StubNames stub_names_;
  Address call_stub_return_ = 0;
  bool has_ended_ = false;
  std::map<Address, Known<Code>> code_;  // By its end.
  boost::unordered_flat_map<Address, Known<const Method>> methods_;
};

}  // namespace perfhost::java

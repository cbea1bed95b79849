#pragma once

#include "unwinders/java/code_cache.hpp"

namespace perfhost::java {

// Many stubs share a blob. HotSpot lists them, but only libjvm's full symbol table leads to that.
class StubNames {
 public:
  static constexpr auto symbol = "_ZN12StubCodeDesc5_listE";

  explicit StubNames(Address list) : list_(list) {}

  // That of the blob, if the list has none.
  std::string name_at(const Memory& memory, const Blob& blob, Address address);

 private:
  struct Stub {
    Range code;
    std::string name;
  };

  void read_new_stubs(const Memory& memory);

  Address list_;  // Or 0.
  Address newest_ = 0;
  std::vector<Stub> stubs_;
};

}  // namespace perfhost::java

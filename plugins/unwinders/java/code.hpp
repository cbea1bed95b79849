#pragma once

#include <memory>
#include <unordered_map>

#include "unwinders/java/code_map.hpp"
#include "unwinders/java/frame_rules.hpp"
#include "unwinders/java/method.hpp"
#include "unwinders/java/stub_names.hpp"

namespace perfhost::java {

// What holds for every frame at one place.
struct Site {
  bool is_possible = true;  // Not for a return address that follows no call.
  FrameRules rules;
  std::string stub_name;
  Position position;
  std::vector<std::shared_ptr<const Method>> methods;  // Of the position, once they are known.
};

// One blob, and what has been worked out about it.
class Code {
 public:
  Code(const Memory& memory, const Layout& layout, StubNames& stub_names, Blob blob);

  const Blob& blob() const { return blob_; }
  // Null unless it is the interpreter.
  const Interpreter* interpreter() const { return interpreter_.get(); }

  // In the interpreter, only for a place that has no frame. It lives as long as this does.
  Site& site_at(const Memory& memory, Place place);

 private:
  Site make_site(const Memory& memory, Place place);
  bool follows_call(const Memory& memory, Address address) const;
  Position position_at(const Memory& memory, Place place);
  Position unmarked_position(const Memory& memory, Address address);
  Position position_between(std::span<const Address> before, std::optional<Address> after) const;

  const Layout& layout_;
  StubNames& stub_names_;
  Blob blob_;
  Scopes scopes_;
  std::unique_ptr<Interpreter> interpreter_;
  std::unique_ptr<CodeMap> map_;  // Only a leaf needs it.
  std::unordered_map<std::uint64_t, Site> sites_;
};

}  // namespace perfhost::java

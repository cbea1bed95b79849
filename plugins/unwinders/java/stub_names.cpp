#include "unwinders/java/stub_names.hpp"

#include <algorithm>

#include "support/printable.hpp"
#include "unwinders/java/paged_memory.hpp"

namespace perfhost::java {
namespace {

// The tables do not describe it, but it is the same in each release.
struct StubCodeDesc {
  Address next, group, name, begin, end;
};

}  // namespace

void StubNames::read_new_stubs(const Memory& memory) {
  constexpr std::size_t most_stubs = 10000;
  const PagedMemory paged(memory);
  const Address newest = memory.pointer(list_);
  std::vector<Stub> added;
  for (Address entry = newest; entry != 0 && entry != newest_;) {
    const auto desc = paged.value<StubCodeDesc>(entry);
    added.push_back({{desc.begin, desc.end}, paged.text(desc.name)});
    require(stubs_.size() + added.size() < most_stubs && is_printable_text(added.back().name));
    entry = desc.next;
  }
  stubs_.insert(stubs_.end(), added.begin(), added.end());
  newest_ = newest;
}

std::string StubNames::name_at(const Memory& memory, const Blob& blob, Address address) {
  if (blob.name == "vtable chunks") return "vtable or itable";
  const auto find = [&] {
    return std::ranges::find_if(stubs_, [&](const Stub& each) { return each.code.holds(address); });
  };
  const bool is_shared = blob.name.starts_with("StubRoutines") || blob.name.starts_with("MethodH");
  if (!is_shared || list_ == 0) return blob.name;
  try {
    if (find() == stubs_.end()) read_new_stubs(memory);
  } catch (const BadMemory&) {
    list_ = 0;
  }
  const auto stub = find();
  return stub != stubs_.end() ? stub->name : blob.name;
}

}  // namespace perfhost::java

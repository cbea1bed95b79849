#include "unwinders/java/vm_structs.hpp"

#include "unwinders/java/paged_memory.hpp"

namespace perfhost::java {
namespace {

// An array that ends with an entry that names no type. More exports give the entries' layout.
class Table {
 public:
  Table(const Memory& memory, const SymbolFinder& find_export, const std::string& kind)
      : memory_(memory), find_export_(find_export), prefix_("gHotSpotVM" + kind) {}

  std::uint64_t column(const std::string& name) const {
    return exported("Entry" + name + "Offset");
  }

  void for_each(const auto& visit) const {
    constexpr int most_entries = 10000;
    const std::uint64_t stride = exported("EntryArrayStride");
    const std::uint64_t type_column = column("TypeName");
    Address entry = exported("s");
    for (int count = 0;; ++count, entry += stride) {
      const Address type = memory_.pointer(entry + type_column);
      if (type == 0) return;
      require(count < most_entries);
      visit(entry, memory_.text(type));
    }
  }

 private:
  std::uint64_t exported(const std::string& suffix) const {
    return memory_.value<std::uint64_t>(find_export_(prefix_ + suffix));
  }

  const Memory& memory_;
  const SymbolFinder& find_export_;
  std::string prefix_;
};

}  // namespace

VmStructs::VmStructs(const Memory& memory, const SymbolFinder& find_export) {
  const PagedMemory paged(memory);
  read_fields(paged, find_export);
  read_types(paged, find_export);
}

void VmStructs::read_fields(const Memory& memory, const SymbolFinder& find_export) {
  const Table table(memory, find_export, "Struct");
  const std::uint64_t name = table.column("FieldName");
  const std::uint64_t is_static = table.column("IsStatic");
  const std::uint64_t address = table.column("Address");
  const std::uint64_t offset = table.column("Offset");
  table.for_each([&](Address entry, const std::string& type) {
    const std::uint64_t column = memory.value<int>(entry + is_static) != 0 ? address : offset;
    entries_.emplace(type + "::" + memory.text(memory.pointer(entry + name)),
                     memory.value<std::uint64_t>(entry + column));
  });
}

void VmStructs::read_types(const Memory& memory, const SymbolFinder& find_export) {
  const Table table(memory, find_export, "Type");
  const std::uint64_t size = table.column("Size");
  table.for_each([&](Address entry, const std::string& type) {
    entries_.emplace(type, memory.value<std::uint64_t>(entry + size));
  });
}

std::uint64_t VmStructs::operator[](const std::string& name) const {
  const auto entry = entries_.find(name);
  if (entry == entries_.end()) throw BadMemory("its tables lack " + name);
  return entry->second;
}

}  // namespace perfhost::java

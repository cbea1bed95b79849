#include "tables.hpp"

#include <fmt/format.h>

#include <perfhost/plugin.hpp>

#include "fields.hpp"

namespace perfhost::pprof {
namespace {

constexpr std::size_t most_entries = 1 << 24;
constexpr std::size_t most_sample_types = 1 << 17;  // Two for each event of a recording.

// An entry takes more memory here than in the file.
void require_room(std::size_t count, std::size_t limit, std::string_view kind) {
  if (count == limit) throw Error(fmt::format("it has over {} {}s", limit, kind));
}

[[noreturn]] void refuse_missing(std::string_view kind, std::uint64_t id) {
  throw Error(fmt::format("it refers to {} {}, which it does not have", kind, id));
}

}  // namespace

void MessageTable::add(std::string_view message) {
  static_assert(varint(Location::id) == varint(Mapping::id) &&
                varint(Location::id) == varint(Function::id));
  require_room(messages_.size(), most_entries, kind_);
  const std::uint64_t id = Numbers<Location>(message)[Location::id];
  if (id == 0) throw Error(fmt::format("a {} has no id", kind_));
  if (!messages_.emplace(id, message).second) {
    throw Error(fmt::format("two {}s have the id {}", kind_, id));
  }
}

std::string_view MessageTable::at(std::uint64_t id) const {
  const auto found = messages_.find(id);
  if (found == messages_.end()) refuse_missing(kind_, id);
  return found->second;
}

Tables::Tables(std::string_view profile) {
  for (auto fields = fields_of(profile); fields.next();) {
    switch (fields.tag_and_type()) {
      case nested(Root::sample_type):
        require_room(sample_types.size(), most_sample_types, "sample type");
        sample_types.push_back(take_bytes(fields));
        break;
      case nested(Root::string_table):
        require_room(strings.size(), most_entries, "string");
        strings.push_back(take_bytes(fields));
        break;
      case nested(Root::mapping):
        mappings.add(take_bytes(fields));
        break;
      case nested(Root::location):
        locations.add(take_bytes(fields));
        break;
      case nested(Root::function):
        functions.add(take_bytes(fields));
        break;
      case varint(Root::default_sample_type):
        default_sample_type = fields.get_uint64();
        break;
      default:
        fields.skip();
    }
  }
  if (strings.empty()) throw Error("it has no strings, so it may be cut short");
  if (!strings.front().empty()) throw Error("its first string is not the empty one");
}

std::string_view Tables::string(std::uint64_t index) const {
  if (index >= strings.size()) refuse_missing("string", index);
  return strings[index];
}

}  // namespace perfhost::pprof

#include "engine/probes/variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <perfhost/options.hpp>
#include <ranges>
#include <set>

#include "engine/probes/storage.hpp"
#include "engine/probes/types.hpp"
#include "engine/tracepoints/bit_fields.hpp"

namespace perfhost::probes {
namespace {

constexpr std::size_t longest_argument_name = 32;
constexpr std::uint64_t longest_array = 64;

void add_variables(const Entry& scope, Reach reach, int depth, std::vector<Entry>& variables) {
  for (const auto& child : scope.children()) {
    const int tag = child.tag();
    if (tag == DW_TAG_namespace && depth < deepest_nesting) {
      add_variables(child, reach, depth + 1, variables);
    } else if (tag == DW_TAG_formal_parameter ||
               (tag == DW_TAG_variable && reach != Reach::parameters)) {
      if (!child.name().empty()) variables.push_back(child);
    }
  }
}

std::vector<Entry> all_variables_at(const Place& place, Reach reach) {
  std::vector<Entry> variables;
  for (const auto& scope : std::views::reverse(place.scopes)) {
    add_variables(scope, reach, 0, variables);
    // Static variables, and those that are wholly optimised out, are only in the original.
    if (const auto origin = scope.reference(DW_AT_abstract_origin)) {
      add_variables(*origin, reach, 0, variables);
    }
    if (scope.is_function()) break;
  }
  if (reach == Reach::globals && !place.scopes.empty()) {
    const auto locals = static_cast<std::ptrdiff_t>(variables.size());
    add_variables(place.scopes.front().unit(), reach, 0, variables);
    // With link-time optimisation, declarations are in another unit than code.
    add_variables(place.owner()->declaration().unit(), reach, 0, variables);
    std::stable_partition(variables.begin() + locals, variables.end(),
                          [](const Entry& each) { return each.has_own(DW_AT_location); });
  }
  return variables;
}

Entry find_variable(const Place& place, std::string_view name) {
  const auto scopes = name.rfind("::");
  const auto last = scopes == std::string_view::npos ? name : name.substr(scopes + 2);
  for (const auto& variable : all_variables_at(place, Reach::globals)) {
    if (variable.name() == last && (last == name || variable.qualified_name().ends_with(name))) {
      return variable;
    }
  }
  throw Unreadable("is not a variable there");
}

// Such as "s", "u8" or "x64".
bool is_integer_type(std::string_view type) {
  return type.find_first_of("sux") == 0 && type.find_first_not_of("0123456789", 1) == type.npos;
}

// Follows members and elements from a variable.
class Path {
 public:
  Path(Program& program, const Place& place, const Entry& variable)
      : program_(program), place_(place), storage_(storage_of(variable, program, place)) {
    become(variable);
  }

  void enter_member(std::string_view name) {
    if (is_pointer()) follow_pointer();
    const auto member = type_ && is_record(*type_) ? find_member(*type_, name) : std::nullopt;
    if (!member) throw Error(fmt::format("{} has no member '{}'", type_name_, name));
    const auto type = plain_type_of(member->entry);
    const auto width = member->entry.number(DW_AT_bit_size);
    bit_field_.reset();
    if (width) {
      enter_bit_field(member->bit_offset, *width, type ? 8 * size_of(*type) : 8);
    } else {
      advance(static_cast<std::int64_t>(member->bit_offset / 8));
    }
    become(member->entry);
  }

  void enter_element(std::int64_t index) {
    if (!type_ || !(is_pointer() || is_array())) throw Error(type_name_ + " has no elements");
    const Entry type = *type_;
    const auto element = plain_type_of(type);
    std::uint64_t stride = element ? size_of(*element) : 0;
    if (is_pointer()) storage_ = storage_.target(program_, place_);
    if (!lengths_.empty()) lengths_.erase(lengths_.begin());
    for (const auto length : lengths_) stride *= length;
    if (stride == 0) throw Error("the elements of " + type_name_ + " have no known size");
    advance(index * static_cast<std::int64_t>(stride));
    if (lengths_.empty()) become(type);
  }

  Fetch fetch(const std::string& wanted) {
    auto type = wanted.empty() ? natural_type() : wanted;
    if (bit_field_ && is_integer_type(type))
      return fetch_bit_field(*bit_field_, type.front() == 's');
    if (type == "string" || type == "ustring") {
      if (!is_pointer() && !is_array()) throw Error(type_name_ + " is not a string");
      if (is_pointer()) storage_ = storage_.target(program_, place_);
    } else if (type == "s" || type == "u" || type == "x") {
      type += std::to_string(type_ ? 8 * size_of(*type_) : 64);
    }
    return {.source = storage_.text(program_, place_), .type = std::move(type)};
  }

 private:
  struct BitField {
    std::uint64_t width;
    std::uint64_t offset;
    std::uint64_t word;  // The kernel takes it out of a whole word of this many bits.
  };

  void enter_bit_field(std::uint64_t offset, std::uint64_t width, std::uint64_t word) {
    word = std::max<std::uint64_t>(word, 8);
    std::uint64_t start = offset / word * word;
    if (offset + width > start + word) {  // In a packed record.
      start = offset / 8 * 8;
      word = std::max(word, std::bit_ceil(offset + width - start));
    }
    if (word > 64) throw Unreadable("is spread over more than 64 bits");
    advance(static_cast<std::int64_t>(start / 8));
    bit_field_ = {width, offset - start, word};
  }

  Fetch fetch_bit_field(const BitField& bits, bool is_signed) const {
    Fetch fetch{.source = storage_.text(program_, place_),
                .type = fmt::format("b{}@{}/{}", bits.width, bits.offset, bits.word)};
    if (is_signed) {
      fetch.sign_name = tracepoints::sign_field_name(bits.width);
      fetch.sign_type = fmt::format("b1@{}/{}", bits.offset + bits.width - 1, bits.word);
    }
    return fetch;
  }

  bool is_pointer() const { return type_ && type_->tag() == DW_TAG_pointer_type; }
  bool is_array() const { return type_ && type_->tag() == DW_TAG_array_type; }

  // Takes on the type of the entry. A reference stands for what it refers to.
  void become(const Entry& entry) {
    type_name_ = type_name_of(entry);
    type_ = plain_type_of(entry);
    lengths_ = type_ && is_array() ? dimensions_of(*type_) : std::vector<std::uint64_t>();
    if (type_ && is_reference(*type_)) follow_pointer();
  }

  void follow_pointer() {
    storage_ = storage_.target(program_, place_);
    if (type_) become(Entry(*type_));
  }

  void advance(std::int64_t bytes) {
    if (bytes != 0 && !storage_.is_in_memory) throw Unreadable("is in a part of a register there");
    storage_.offset += bytes;
  }

  std::string natural_type() const {
    if (type_ && is_array() && lengths_.size() == 1) {
      const auto element = plain_type_of(*type_);
      if (element && element->name() == "char") return "string";
      const auto each = element ? scalar_type(*element) : "";
      if (!each.empty() && lengths_[0] - 1 < longest_array) {
        return fmt::format("{}[{}]", each, lengths_[0]);
      }
    }
    auto scalar = type_ ? scalar_type(*type_) : "";
    if (scalar.empty()) throw Unreadable("is too large: name a member or an element of it");
    return scalar;
  }

  Program& program_;
  const Place& place_;
  Storage storage_;
  std::optional<Entry> type_;
  std::string type_name_;
  std::vector<std::uint64_t> lengths_;  // Of the dimensions that are still to be indexed.
  std::optional<BitField> bit_field_;
};

std::string_view take_name(std::string_view& rest) {
  const auto name = rest.substr(0, rest.find_first_of(".-["));
  rest.remove_prefix(name.size());
  return name;
}

}  // namespace

std::vector<Entry> variables_at(const Place& place, Reach reach) {
  auto variables = all_variables_at(place, reach);
  std::set<std::string_view> names;
  std::erase_if(variables, [&](const Entry& each) { return !names.insert(each.name()).second; });
  return variables;
}

std::string Fetch::text() const {
  return fmt::format("{}{}{}{}{}", name, name.empty() ? "" : "=", source, type.empty() ? "" : ":",
                     type);
}

Fetch fetch_variable(Program& program, const Place& place, const Argument& argument) {
  std::string_view rest = argument.expression;
  auto name = take_name(rest);
  // perf names a plain variable with its type, as in "path_string", and scripts rely on that.
  const bool is_plain = rest.empty();
  Path path(program, place, find_variable(place, name));
  while (!rest.empty()) {
    const auto close = rest.find(']');
    if (rest.starts_with('.') || rest.starts_with("->")) {
      rest.remove_prefix(rest.starts_with('.') ? 1 : 2);
      name = take_name(rest);
      path.enter_member(name);
    } else if (rest.starts_with('[') && close != std::string_view::npos) {
      path.enter_element(parse_number<std::int32_t>(rest.substr(1, close - 1)));
      rest.remove_prefix(close + 1);
    } else {
      throw UsageError(fmt::format("expected '.', '->' or '[N]' at '{}'", rest));
    }
  }
  auto fetch = path.fetch(argument.type);
  fetch.name =
      !argument.name.empty()
          ? argument.name
          : identifier_from(is_plain ? argument.text : name).substr(0, longest_argument_name - 3);
  return fetch;
}

}  // namespace perfhost::probes

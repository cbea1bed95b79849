#include "descriptors.hpp"

#include <fcntl.h>
#include <linux/close_range.h>

#include <algorithm>

namespace perfhost::trace {
namespace {

bool is_copy(const Call& call) {
  const auto command = static_cast<int>(call.arguments[1].value);
  return call.type->name.starts_with("dup") || (call.type->name.starts_with("fcntl") &&
                                                (command == F_DUPFD || command == F_DUPFD_CLOEXEC));
}

Argument name_of_result(const Call& call) {
  const auto& type = *call.type;
  if (is_copy(call)) return call.arguments[0];
  if (type.name == "socket" || type.name.starts_with("accept")) return {.text = "socket"};
  if (!type.takes(Kind::path)) return {.text = type.name};
  if (type.parameters[0].kind == Kind::path) return call.arguments[0];
  auto name = call.arguments[1];
  const auto& folder = call.arguments[0];
  if (!name.text || name.text->starts_with('/') || !folder.text) return name;
  if (folder.is_cut) return folder;
  name.text = *folder.text + "/" + *name.text;
  constexpr std::size_t longest_name = 4096;  // A walk up and down a tree would grow it for ever.
  return name.text->size() <= longest_name ? name : Argument();
}

}  // namespace

bool Descriptors::depends_on(const CallType& type) {
  return type.result == Kind::descriptor || type.name.starts_with("close") ||
         type.name.starts_with("fcntl") || type.is_exec();
}

std::size_t Descriptors::size() const {
  std::size_t count = 0;
  for (const auto& [pid, table] : tables_) count += table.size();
  return count;
}

void Descriptors::inherit(std::int32_t child, std::int32_t parent) {
  auto table = tables_[parent];
  tables_[child] = std::move(table);
}

void Descriptors::enter(Call& call) {
  auto& table = tables_[call.start.pid];
  const auto number = [&](std::size_t index) {
    return static_cast<std::uint32_t>(call.arguments[index].value);
  };
  const auto& parameters = call.type->parameters;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const Kind kind = parameters[index].kind;
    const auto known =
        kind == Kind::descriptor || kind == Kind::folder ? table.find(number(index)) : table.end();
    if (known == table.end()) continue;
    call.arguments[index].text = known->second.text;
    call.arguments[index].is_cut = known->second.is_cut;
  }
  // Another thread may be given the number before this one returns.
  const std::string_view name = call.type->name;
  if (name == "close") table.erase(number(0));
  if (name == "close_range" && (number(2) & CLOSE_RANGE_CLOEXEC) == 0 && number(0) <= number(1)) {
    table.erase(table.lower_bound(number(0)), table.upper_bound(number(1)));
  }
}

void Descriptors::leave(const Call& call) {
  const std::int64_t result = call.result.value_or(-1);
  if (result < 0) return;
  if (call.type->is_exec()) {
    // Which of the others are closed by an exec is not followed.
    auto& table = tables_[call.start.pid];
    table.erase(table.upper_bound(2), table.end());
  } else if (call.type->result == Kind::descriptor || is_copy(call)) {
    set(call.start.pid, static_cast<int>(result), name_of_result(call));
  }
}

}  // namespace perfhost::trace

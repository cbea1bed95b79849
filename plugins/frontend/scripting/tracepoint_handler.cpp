#include "frontend/scripting/tracepoint_handler.hpp"

#include <event-parse.h>

#include <algorithm>

namespace perfhost::script {
namespace {

// A use of __print_flags or __print_symbolic in a format.
struct NamedValues {
  const tracepoints::Field* field;
  const char* delimiter;  // Null unless they are flags.
  const tep_print_flag_sym* names;
};

const char* first_field(const tep_print_arg* argument) {
  if (argument == nullptr) return nullptr;
  if (argument->type == TEP_PRINT_FIELD) return argument->field.name;
  if (argument->type == TEP_PRINT_TYPE) return first_field(argument->typecast.item);
  if (argument->type != TEP_PRINT_OP) return nullptr;
  const char* left = first_field(argument->op.left);
  return left != nullptr ? left : first_field(argument->op.right);
}

void collect(const tracepoints::Tracepoint& tracepoint, const tep_print_arg* argument,
             std::vector<NamedValues>& found) {
  const auto add = [&](const tep_print_arg* subject, const char* delimiter, const auto* names) {
    const char* name = first_field(subject);
    const auto* field = name != nullptr ? tracepoint.find(name) : nullptr;
    if (field != nullptr) found.push_back({field, delimiter, names});
  };
  for (; argument != nullptr; argument = argument->next) {
    if (argument->type == TEP_PRINT_FLAGS) {
      const auto& flags = argument->flags;
      add(flags.field, flags.delim != nullptr ? flags.delim : "", flags.flags);
    } else if (argument->type == TEP_PRINT_SYMBOL) {
      add(argument->symbol.field, nullptr, argument->symbol.symbols);
    } else if (argument->type == TEP_PRINT_TYPE) {
      collect(tracepoint, argument->typecast.item, found);
    } else if (argument->type == TEP_PRINT_OP) {
      collect(tracepoint, argument->op.left, found);
      collect(tracepoint, argument->op.right, found);
    }
  }
}

std::vector<NamedValues> named_values(const tracepoints::Tracepoint& tracepoint) {
  std::vector<NamedValues> found;
  collect(tracepoint, tracepoint.parsed().print_fmt.args, found);
  return found;
}

Value integer_value(const tracepoints::Field& field, std::uint64_t integer) {
  if (field.kind() == PERFHOST_FIELD_SIGNED) return static_cast<std::int64_t>(integer);
  return integer;
}

std::string identifier(std::string_view text) {
  std::string name(text);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return letter > 'z' || std::isalnum(letter) == 0; }, '_');
  return name.empty() || std::isdigit(name.front()) != 0 ? "_" + name : name;
}

}  // namespace

std::string event_name(const tracepoints::Tracepoint& tracepoint, std::string_view separator) {
  return std::string(tracepoint.system()).append(separator).append(tracepoint.name());
}

std::string handler_name(const tracepoints::Tracepoint& tracepoint, std::string_view separator) {
  return identifier(tracepoint.system()).append(separator).append(identifier(tracepoint.name()));
}

Value field_value(const tracepoints::Field& field, std::string_view payload) {
  const auto value = field.value_in(payload);
  if (field.kind() == PERFHOST_FIELD_TEXT) return value.bytes;
  if (field.kind() == PERFHOST_FIELD_ARRAY) return Bytes{value.bytes};
  return integer_value(field, value.integer);
}

std::int64_t common_field(const CurrentSample& sample, std::string_view name) {
  const auto* tracepoint = sample ? sample.recording().tracepoint(sample.event_id()) : nullptr;
  const auto* field = tracepoint != nullptr ? tracepoint->find(name) : nullptr;
  if (field == nullptr) return 0;
  return static_cast<std::int64_t>(field->value_in(sample.payload()).integer);
}

void define_value_names(const tracepoints::Tracepoint& tracepoint, const std::string& event,
                        Functions& functions) {
  const auto all = named_values(tracepoint);
  for (const auto& [field, delimiter, names] : all) {
    if (delimiter != nullptr) {
      functions.call("define_flag_field", {event, field->name(), delimiter});
    } else {
      functions.call("define_symbolic_field", {event, field->name()});
    }
  }
  for (const auto& [field, delimiter, names] : all) {
    for (const auto* each = names; each != nullptr; each = each->next) {
      if (each->value == nullptr || each->str == nullptr) continue;
      char* end = nullptr;
      const std::uint64_t value = std::strtoull(each->value, &end, 0);
      if (end == each->value) continue;  // An enumerator that the kernel did not resolve.
      functions.call(delimiter != nullptr ? "define_flag_value" : "define_symbolic_value",
                     {event, field->name(), integer_value(*field, value), each->str});
    }
  }
}

std::vector<Signature> signatures(query::Recording& recording, std::string_view separator,
                                  std::vector<std::string> reserved) {
  reserved.insert(reserved.end(),
                  {"event_name", "context", "common_cpu", "common_secs", "common_nsecs",
                   "common_pid", "common_comm", "common_callchain"});
  std::vector<Signature> all;
  for (std::uint32_t event = 0; event < recording.events().size(); ++event) {
    const auto* tracepoint = recording.tracepoint(event);
    if (tracepoint == nullptr) continue;
    Signature signature{handler_name(*tracepoint, separator)};
    if (std::ranges::count(all, signature.name, &Signature::name) != 0) continue;
    const auto named = named_values(*tracepoint);
    auto taken = reserved;
    for (const auto& field : tracepoint->own_fields()) {
      auto name = identifier(field.name());
      while (std::ranges::count(taken, name) != 0) name += '_';
      taken.push_back(name);
      const auto use = std::ranges::find(named, &field, &NamedValues::field);
      const char* namer = use == named.end() ? "" : use->delimiter ? "flag_str" : "symbol_str";
      signature.parameters.push_back({name, identifier(field.name()), namer, field.kind()});
    }
    all.push_back(std::move(signature));
  }
  return all;
}

}  // namespace perfhost::script

// How a tracepoint looks to a script, in any language.
#pragma once

#include "engine/tracepoints/tracepoint.hpp"
#include "frontend/scripting/current_sample.hpp"
#include "frontend/scripting/functions.hpp"

namespace perfhost::script {

// Such as "sched__sched_switch", for the separator "__".
std::string event_name(const tracepoints::Tracepoint& tracepoint, std::string_view separator);
// The same, with all that no function's name may hold replaced.
std::string handler_name(const tracepoints::Tracepoint& tracepoint, std::string_view separator);

Value field_value(const tracepoints::Field& field, std::string_view payload);
// A field such as "common_flags" of the current sample, or 0 if there is none.
std::int64_t common_field(const CurrentSample& sample, std::string_view name);

// Tells the script what the tracepoint's format calls the values of its fields.
void define_value_names(const tracepoints::Tracepoint& tracepoint, const std::string& event,
                        Functions& functions);

// A handler for a skeleton to define.
struct Signature {
  struct Parameter {
    std::string name;
    std::string field;
    std::string_view namer;  // "flag_str" or "symbol_str", if its values have names.
    std::uint32_t kind;
  };
  std::string name;
  std::vector<Parameter> parameters;
};

// Names come from the recording, so each is made an identifier, and none is one of `reserved`.
std::vector<Signature> signatures(query::Recording& recording, std::string_view separator,
                                  std::vector<std::string> reserved);

}  // namespace perfhost::script

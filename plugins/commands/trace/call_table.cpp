#include "call_table.hpp"

#include <asm/unistd.h>

#include <algorithm>

#include "constants.hpp"
#include "kernel/text_scanner.hpp"

namespace perfhost::trace {
namespace {

struct Numbered {
  std::int64_t number;
  std::string_view name;
};

constexpr Numbered from_headers[] = {
#include "call_numbers.inc"
};

// The running kernel may be newer than the headers. Architectures number new calls alike.
constexpr Numbered since_linux_6_1[] = {{451, "cachestat"},
                                        {452, "fchmodat2"},
                                        {454, "futex_wake"},
                                        {455, "futex_wait"},
                                        {456, "futex_requeue"},
                                        {457, "statmount"},
                                        {458, "listmount"},
                                        {459, "lsm_get_self_attr"},
                                        {460, "lsm_set_self_attr"},
                                        {461, "lsm_list_modules"},
                                        {462, "mseal"},
                                        {463, "setxattrat"},
                                        {464, "getxattrat"},
                                        {465, "listxattrat"},
                                        {466, "removexattrat"},
                                        {467, "open_tree_attr"},
                                        {468, "file_getattr"},
                                        {469, "file_setattr"}};

constexpr std::pair<std::string_view, Kind> kinds[] = {
    {"", Kind::integer},          {"uint", Kind::unsigned_integer},
    {"long", Kind::long_integer}, {"size", Kind::size},
    {"hex", Kind::bits},          {"ptr", Kind::pointer},
    {"fd", Kind::descriptor},     {"at", Kind::folder},
    {"path", Kind::path},         {"mode", Kind::mode},
    {"signal", Kind::signal}};

Parameter parameter_of(std::string_view name, std::string_view kind) {
  for (const auto& [each, value] : kinds) {
    if (each == kind) return {name, value};
  }
  return {name, Kind::constants, &constants_named(kind)};
}

void parse_signature(std::string_view text, CallType& call) {
  for (kernel::TextScanner words(text); !words.rest().empty();) {
    kernel::TextScanner word(words.word());
    const auto name = word.until(':');
    if (name.starts_with('=')) {
      call.result = parameter_of("", name.substr(1)).kind;
    } else {
      call.parameters.push_back(parameter_of(name, word.rest()));
    }
  }
}

constexpr std::string_view any_signature = "arg0:ptr arg1:ptr arg2:ptr arg3:ptr arg4:ptr arg5:ptr";

}  // namespace

bool CallType::takes(Kind kind) const {
  return std::ranges::count(parameters, kind, &Parameter::kind) != 0;
}

CallTable::CallTable() {
  std::map<std::string_view, std::string_view> by_name;
  for (kernel::TextScanner lines(signatures); !lines.done();) {
    kernel::TextScanner line(lines.line());
    const auto name = line.word();
    by_name[name] = line.rest();
  }
  const auto add = [&](const Numbered& each) {
    const auto [call, is_new] =
        calls_.try_emplace(each.number, CallType{each.number, std::string(each.name)});
    if (is_new)
      parse_signature(by_name.try_emplace(each.name, any_signature).first->second, call->second);
  };
  std::ranges::for_each(from_headers, add);
  std::ranges::for_each(since_linux_6_1, add);
}

const CallType& CallTable::operator[](std::int64_t number) {
  const auto [call, is_new] = calls_.try_emplace(number);
  if (is_new) {
    call->second = {number, "syscall_" + std::to_string(number)};
    parse_signature(any_signature, call->second);
  }
  return call->second;
}

}  // namespace perfhost::trace

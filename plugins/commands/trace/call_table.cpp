#include "call_table.hpp"

#include <asm/unistd.h>

#include <algorithm>
#include <span>

#include "constants.hpp"
#include "support/text_scanner.hpp"

namespace perfhost::trace {
namespace {

struct Numbered {
  std::int64_t number;
  std::string_view name;
};

constexpr Numbered from_headers[] = {
#include "call_numbers.inc"
};

#ifdef __x86_64__
constexpr Numbered from_i386_headers[] = {
#include "i386_call_numbers.inc"
};
#endif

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
  if (kind.starts_with("enum.")) return {name, Kind::enumeration, nullptr, kind.substr(5)};
  return {name, Kind::constants, &constants_named(kind)};
}

void parse_signature(std::string_view text, CallType& call) {
  for (TextScanner words(text); !words.rest().empty();) {
    TextScanner word(words.word());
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
  const auto learn = [&](std::string_view text) {
    for (TextScanner lines(text); !lines.done();) {
      TextScanner line(lines.line());
      const auto name = line.word();
      by_name[name] = line.rest();
    }
  };
  // On i386, such a name is that of a call with wider ids, offsets or times.
  const auto signature_of = [&](std::string_view name) {
    for (const std::string_view suffix : {"", "_time64", "64", "32"}) {
      if (!name.ends_with(suffix)) continue;
      const auto known = by_name.find(name.substr(0, name.size() - suffix.size()));
      if (known != by_name.end()) return known->second;
    }
    return any_signature;
  };
  const auto add = [&](Abi abi, std::span<const Numbered> numbered) {
    for (const auto& [number, name] : numbered) {
      const auto [call, is_new] =
          calls_.try_emplace({abi, number}, CallType{abi, number, std::string(name)});
      if (is_new) parse_signature(signature_of(name), call->second);
    }
  };
  learn(signatures);
  add(Abi::native, from_headers);
  add(Abi::native, since_linux_6_1);
#ifdef __x86_64__
  learn(i386_signatures);
  add(Abi::compat, from_i386_headers);
  add(Abi::compat, since_linux_6_1);
#endif
}

const CallType& CallTable::find(Abi abi, std::int64_t number) {
  const auto [call, is_new] = calls_.try_emplace({abi, number});
  if (is_new) {
    call->second = {abi, number, "syscall_" + std::to_string(number)};
    parse_signature(any_signature, call->second);
  }
  return call->second;
}

}  // namespace perfhost::trace

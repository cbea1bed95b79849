#include "argument_text.hpp"

#include <fcntl.h>
#include <fmt/compile.h>

#include <cstring>

#include "constants.hpp"

namespace perfhost::trace {
namespace {

// The kernel's own errors. A program sees EINTR instead, or its call is made again.
constexpr int first_restart = 512;
constexpr std::array<std::string_view, 5> restarts = {
    "ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND", "ENOIOCTLCMD", "ERESTART_RESTARTBLOCK"};

bool is_restart(int error) {
  return error >= first_restart && error - first_restart < std::ssize(restarts);
}

void append_number(auto value, std::string& text) {
  const fmt::format_int digits(value);
  text.append(digits.data(), digits.size());
}

void append_hex(std::uint64_t value, std::string& text) {
  std::array<char, 18> digits;
  text.append(digits.data(), value == 0
                                 ? fmt::format_to(digits.data(), "0")
                                 : fmt::format_to(digits.data(), FMT_COMPILE("0x{:x}"), value));
}

void append_name(const Argument& argument, std::string_view brackets, std::string& text) {
  if (!argument.text) return;
  text += brackets.front();
  append_escaped(*argument.text, text);
  text += brackets.back();
  if (argument.is_cut) text += "...";
}

void append_value(const Parameter& parameter, const Argument& argument, KernelEnums& enums,
                  std::string& text) {
  const auto low = static_cast<std::uint32_t>(argument.value);
  const auto integer = static_cast<std::int32_t>(low);
  switch (parameter.kind) {
    case Kind::folder:
      if (integer == AT_FDCWD) return void(text += "CWD");
      [[fallthrough]];
    case Kind::descriptor:
    case Kind::integer:
      append_number(integer, text);
      return append_name(argument, "<>", text);
    case Kind::unsigned_integer:
      return append_number(low, text);
    case Kind::long_integer:
      return append_number(static_cast<std::int64_t>(argument.value), text);
    case Kind::size:
      return append_number(argument.value, text);
    case Kind::bits:
      return append_hex(low, text);
    case Kind::path:
      if (argument.text && argument.value != 0) return append_name(argument, "\"\"", text);
      [[fallthrough]];
    case Kind::pointer:
      return append_hex(argument.value, text);
    case Kind::mode:
      return void(text += fmt::format("{:#o}", static_cast<std::uint16_t>(low)));
    case Kind::signal:
      if (const char* name = sigabbrev_np(integer)) return void(text += name);
      return append_number(integer, text);
    case Kind::constants:
      return parameter.constants->append_text(low, text);
    case Kind::enumeration:
      if (const auto name = enums.name_of(parameter.enum_type, low); !name.empty())
        return void(text += name);
      return append_number(integer, text);
  }
}

// A mode that follows flags means something only if they make a file.
bool is_unused_mode(const Call& call, std::size_t index) {
  const auto& parameters = call.type->parameters;
  if (parameters[index].kind != Kind::mode || index == 0 ||
      parameters[index - 1].kind != Kind::constants) {
    return false;
  }
  return (call.arguments[index - 1].value & (O_CREAT | (O_TMPFILE & ~O_DIRECTORY))) == 0;
}

}  // namespace

void append_arguments(const Call& call, KernelEnums& enums, std::string& text) {
  const auto& parameters = call.type->parameters;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    if (is_unused_mode(call, index)) continue;
    text.append(index == 0 ? "" : ", ").append(parameters[index].name).append(": ");
    append_value(parameters[index], call.arguments[index], enums, text);
  }
}

std::string error_name(int error) {
  if (is_restart(error)) return std::string(restarts[error - first_restart]);
  const char* name = strerrorname_np(error);
  return name != nullptr ? name : fmt::format("E{}", error);
}

void append_result(const Call& call, std::string& text) {
  const int error = call.error();
  if (!call.result) {
    text += '?';
  } else if (is_restart(error)) {
    text += fmt::format("? {} (Interrupted by a signal)", error_name(error));
  } else if (error != 0) {
    const char* meaning = strerrordesc_np(error);
    text += fmt::format("-1 {} ({})", error_name(error), meaning != nullptr ? meaning : "Unknown");
  } else if (call.type->result == Kind::pointer) {
    append_hex(static_cast<std::uint64_t>(*call.result), text);
  } else {
    append_number(*call.result, text);
  }
}

void append_escaped(std::string_view bytes, std::string& text) {
  constexpr std::string_view special = "\"\\\n\t\r";
  for (const char byte : bytes) {
    if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\') {
      text += byte;
    } else if (const auto index = special.find(byte); index != std::string_view::npos) {
      text.append("\\") += "\"\\ntr"[index];
    } else {
      text += fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
    }
  }
}

}  // namespace perfhost::trace

#include "engine/perfdata/trace_error.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/perfdata/format.hpp"
#include "engine/dump/value_text.hpp"
#include "support/printable.hpp"

namespace perfhost::perfdata {
namespace {

constexpr std::uint32_t instruction_trace = 1;  // The only type there is.
constexpr std::uint32_t format_with_time = 1;
constexpr std::size_t message_size = 64;

}  // namespace

TraceError TraceError::parse(kernel::Record record) {
  auto body = record.body();
  body.u32();
  TraceError error{body.u32()};
  error.origin.cpu = body.i32();
  error.origin.pid = body.i32();
  error.origin.tid = body.i32();
  const bool has_time = body.u32() >= format_with_time;
  error.ip = body.u64();
  if (has_time) error.origin.time = body.u64();
  error.message = body.trailing_text();
  return error;
}

std::string TraceError::record() const {
  kernel::ByteWriter body;
  body.u32(instruction_trace).u32(code).i32(origin.cpu).i32(origin.pid).i32(origin.tid);
  body.u32(format_with_time).u64(ip).u64(origin.time).text(message.substr(0, message_size - 1));
  return kernel::make_record(auxtrace_error_record, 0, body.bytes());
}

std::string TraceError::text() const {
  constexpr std::uint64_t second = 1'000'000'000;
  const auto time =
      origin.time != 0 ? fmt::format("{}.{:09}", origin.time / second, origin.time % second) : "0";
  return fmt::format(
      " instruction trace error type {} time {} cpu {} pid {} tid {} ip {} code {}: {}\n",
      instruction_trace, time, origin.cpu, origin.pid, origin.tid, hexadecimal(ip), code,
      printable(message));
}

}  // namespace perfhost::perfdata

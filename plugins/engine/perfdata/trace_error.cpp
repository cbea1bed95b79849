#include "engine/perfdata/trace_error.hpp"

#include "engine/perfdata/format.hpp"

namespace perfhost::perfdata {

namespace {

constexpr std::uint32_t format_with_time = 1;
constexpr std::size_t message_size = 64;

}  // namespace

events::TraceError parse_trace_error(kernel::Record record) {
  auto body = record.body();
  body.u32();
  events::TraceError error{body.u32()};
  error.origin.cpu = body.i32();
  error.origin.pid = body.i32();
  error.origin.tid = body.i32();
  const bool has_time = body.u32() >= format_with_time;
  error.ip = body.u64();
  if (has_time) error.origin.time = body.u64();
  error.message = body.trailing_text();
  return error;
}

std::string encode_trace_error(const events::TraceError& error) {
  const auto& [code, origin, ip, message] = error;
  kernel::ByteWriter body;
  body.u32(events::TraceError::instruction_trace)
      .u32(code)
      .i32(origin.cpu)
      .i32(origin.pid)
      .i32(origin.tid);
  body.u32(format_with_time).u64(ip).u64(origin.time).text(message.substr(0, message_size - 1));
  return kernel::make_record(auxtrace_error_record, 0, body.bytes());
}

}  // namespace perfhost::perfdata

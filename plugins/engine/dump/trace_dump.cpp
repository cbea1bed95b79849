#include "engine/dump/trace_dump.hpp"

#include "engine/perfdata/reader.hpp"
#include "engine/sources/hardware-trace/stream.hpp"

namespace perfhost::dump {

using namespace hardware_trace;

namespace {

using Write = std::function<void(std::string_view)>;

void dump_info(const Trace& trace, const Write& write) {
  perfhost_string text{};
  if (trace.table().info_text != nullptr) {
    trace.decoder().call(&perfhost_decoder::info_text, trace.get(), &text);
  }
  write(view(text));
}

void dump_buffer(const Trace& trace, std::string_view bytes, Write write) {
  if (trace.table().dump == nullptr) return;
  trace.decoder().call(&perfhost_decoder::dump, trace.get(), as_bytes(bytes), bytes.size(), &write,
                       [](void* output, perfhost_string text) {
                         return guarded([&] { (*static_cast<Write*>(output))(view(text)); });
                       });
}

}  // namespace

std::vector<std::string> dump_with_traces(const Host& host, perfdata::Input input,
                                          const Write& write) {
  input.keeps_trace = true;
  std::optional<Trace> trace;
  const auto add = [&](const perfdata::Reader& reader, kernel::Record record, auto position) {
    if (record.type() == perfdata::auxtrace_info_record) {
      try {
        trace.emplace(host, TraceInfo::parse(record), reader.metadata());
      } catch (const Error& error) {
        return host.warn(why_not_decoded(error.what()));
      }
      dump_info(*trace, write);
    } else if (record.type() == perfdata::auxtrace_record && trace) {
      const auto& file = reader.input();
      dump_buffer(*trace, Buffer::parse(record, position, file).read(file), write);
    }
  };
  return dump_records(std::move(input), write, add);
}

}  // namespace perfhost::dump

// clang-format off
#include "perl.hpp"
#include "frontend/scripting/tracepoint_handler.hpp"
#include "interpreter.hpp"
// clang-format on

namespace perfhost::script::perl {
namespace {

constexpr std::uint64_t second = 1'000'000'000;

// Scripts unpack perf's private struct of a sample. This is its start, up to its first pointer.
std::string packed_sample(const CurrentSample& sample) {
  const auto& details = sample.details();
  const std::uint32_t row = sample.row();
  kernel::ByteWriter packed;
  packed.u64(sample.ip()).i32(sample.thread().pid).i32(sample.thread().tid).u64(sample.time());
  packed.u64(details.address[row]).u64(sample.id()).u64(sample.stream_id()).u64(sample.period());
  packed.u64(details.weight[row]).u64(details.transaction[row]);
  packed.zeros(16);  // The instructions and cycles since the last sample.
  packed.i32(sample.cpu()).u32(sample.payload().size());
  packed.u64(sample.data_source()).u64(details.physical_address[row]);
  packed.u64(details.data_page_size[row]).u64(details.code_page_size[row]).u64(details.cgroup[row]);
  return packed.u32(sample.flow()).bytes();
}

class PerlHandlers : public Handlers, private Functions {
 public:
  explicit PerlHandlers(const Launch& launch) : sample_(launch.sample), perl_(launch) {}

  void begin() override { call("main::trace_begin", {}); }

  void handle_sample() override {
    if (const auto& event = event_of_sample(); event.tracepoint != nullptr)
      handle_tracepoint(event);
    CV* function = perl_.find(process_event_);
    if (function == nullptr) return;
    const auto& attributes = sample_.event().attributes;
    arguments_.clear();
    const auto record = sample_.record();
    const auto bare_header = kernel::make_record(PERF_RECORD_SAMPLE, sample_.misc(), {});
    add({Bytes{record ? std::string_view(record->data(), record->size()) : bare_header},
         Bytes{{reinterpret_cast<const char*>(&attributes), sizeof(attributes)}},
         Bytes{packed_sample(sample_)}, Bytes{sample_.payload()}});
    arguments_.push_back(call_chain());
    perl_.call(function, arguments_);
  }

  void end() override {
    call("main::trace_end", {});
    perl_.finish();
  }

 private:
  struct Event {
    const tracepoints::Tracepoint* tracepoint = nullptr;
    const tracepoints::Field* pid = nullptr;
    std::string name;
    std::string handler_name;
  };

  void call(const std::string& name, std::initializer_list<Value> arguments) override {
    CV* function = perl_.find(name);
    // A script need not have imported the functions that name values.
    if (function == nullptr) function = perl_.find("Perf::Trace::Core::" + name);
    if (function == nullptr) return;
    arguments_.clear();
    add(arguments);
    perl_.call(function, arguments_);
  }

  void add(std::initializer_list<Value> arguments) {
    for (const auto& argument : arguments) arguments_.push_back(perl_.scalar(argument));
  }

  const Event& event_of_sample() {
    const auto [entry, is_new] = events_.try_emplace(sample_.event_id());
    auto& event = entry->second;
    const auto* tracepoint = is_new ? sample_.recording().tracepoint(sample_.event_id()) : nullptr;
    if (tracepoint == nullptr) return event;
    event = {tracepoint, tracepoint->find("common_pid"), event_name(*tracepoint, separator),
             handler_name(*tracepoint, separator)};
    define_value_names(*tracepoint, event.name, *this);
    return event;
  }

  SV* call_chain() {
    dTHXa(perl_.get());
    const auto put = [&](HV* hash, std::string_view key, SV* value) {
      hv_store(hash, key.data(), static_cast<I32>(key.size()), value, 0);
    };
    AV* chain = newAV();
    for (const auto& place : sample_.frames()) {
      HV* frame = newHV();
      put(frame, "ip", newSVuv(place.address));
      if (place.symbol != nullptr) {
        HV* symbol = newHV();
        put(symbol, "start", newSVuv(place.symbol->start));
        put(symbol, "end", newSVuv(place.symbol->start + place.symbol->length));
        put(symbol, "binding", newSVuv(sample_.binding(place)));
        put(symbol, "name", perl_.scalar(place.name));
        put(frame, "sym", newRV_noinc(MUTABLE_SV(symbol)));
      }
      if (place.file != nullptr) put(frame, "dso", perl_.scalar(script_name_of(*place.file)));
      av_push(chain, newRV_noinc(MUTABLE_SV(frame)));
    }
    return newRV_noinc(MUTABLE_SV(chain));
  }

  void handle_tracepoint(const Event& event) {
    CV* function = perl_.find(event.handler_name);
    if (function == nullptr) function = perl_.find(trace_unhandled_);
    if (function == nullptr) return;
    const auto payload = sample_.payload();
    arguments_.clear();
    add({event.name, reinterpret_cast<std::uintptr_t>(&sample_), sample_.cpu(),
         sample_.time() / second, sample_.time() % second,
         event.pid != nullptr ? field_value(*event.pid, payload) : sample_.thread().tid,
         sample_.thread().name});
    arguments_.push_back(call_chain());
    for (const auto& field : event.tracepoint->own_fields()) add({field_value(field, payload)});
    perl_.call(function, arguments_);
  }

  CurrentSample& sample_;
  Interpreter perl_;
  std::map<std::uint32_t, Event> events_;
  std::vector<SV*> arguments_;
  const std::string process_event_ = "main::process_event";
  const std::string trace_unhandled_ = "main::trace_unhandled";
};

}  // namespace

std::unique_ptr<Handlers> load(const Launch& launch) {
  return std::make_unique<PerlHandlers>(launch);
}

}  // namespace perfhost::script::perl

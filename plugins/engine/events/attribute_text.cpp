#include "engine/events/attribute_text.hpp"

#include <fmt/format.h>

#include <cstdint>

#include "support/text_scanner.hpp"

namespace perfhost::events {
namespace {

// Each list names bits from the lowest up.
constexpr std::string_view sample_type_bits =
    "IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK REGS_USER STACK_USER "
    "WEIGHT DATA_SRC IDENTIFIER TRANSACTION REGS_INTR PHYS_ADDR AUX CGROUP DATA_PAGE_SIZE "
    "CODE_PAGE_SIZE WEIGHT_STRUCT";
constexpr std::string_view read_format_bits = "TOTAL_TIME_ENABLED TOTAL_TIME_RUNNING ID GROUP LOST";
constexpr std::string_view branch_type_bits =
    "USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX COND CALL_STACK IND_JUMP "
    "CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX PRIV_SAVE COUNTERS";

class FieldList {
 public:
  void number(std::string_view name, std::uint64_t value) {
    if (value != 0) fields.push_back({name, std::to_string(value)});
  }

  void hex(std::string_view name, std::uint64_t value) {
    if (value != 0) fields.push_back({name, fmt::format("{:#x}", value)});
  }

  void bits(std::string_view name, std::uint64_t value, std::string_view bit_names) {
    std::string text;
    TextScanner names(bit_names);
    for (int bit = 0; bit < 64; ++bit) {
      const auto bit_name = names.word();
      if (((value >> bit) & 1U) == 0) continue;
      if (!text.empty()) text += '|';
      text += bit_name.empty() ? fmt::format("BIT{}", bit) : std::string(bit_name);
    }
    if (value != 0) fields.push_back({name, text});
  }

  std::vector<AttributeField> fields;
};

void add_flags(FieldList& list, const perf_event_attr& event) {
  const std::initializer_list<std::pair<std::string_view, std::uint64_t>> flags = {
      {"disabled", event.disabled},
      {"inherit", event.inherit},
      {"pinned", event.pinned},
      {"exclusive", event.exclusive},
      {"exclude_user", event.exclude_user},
      {"exclude_kernel", event.exclude_kernel},
      {"exclude_hv", event.exclude_hv},
      {"exclude_idle", event.exclude_idle},
      {"mmap", event.mmap},
      {"comm", event.comm},
      {"freq", event.freq},
      {"inherit_stat", event.inherit_stat},
      {"enable_on_exec", event.enable_on_exec},
      {"task", event.task},
      {"watermark", event.watermark},
      {"precise_ip", event.precise_ip},
      {"mmap_data", event.mmap_data},
      {"sample_id_all", event.sample_id_all},
      {"exclude_host", event.exclude_host},
      {"exclude_guest", event.exclude_guest},
      {"exclude_callchain_kernel", event.exclude_callchain_kernel},
      {"exclude_callchain_user", event.exclude_callchain_user},
      {"mmap2", event.mmap2},
      {"comm_exec", event.comm_exec},
      {"use_clockid", event.use_clockid},
      {"context_switch", event.context_switch},
      {"write_backward", event.write_backward},
      {"namespaces", event.namespaces},
      {"ksymbol", event.ksymbol},
      {"bpf_event", event.bpf_event},
      {"aux_output", event.aux_output},
      {"cgroup", event.cgroup},
      {"text_poke", event.text_poke},
      {"build_id", event.build_id}};
  for (const auto& [name, value] : flags) list.number(name, value);
}

}  // namespace

std::vector<AttributeField> describe_attributes(const perf_event_attr& attributes) {
  FieldList list;
  list.number("type", attributes.type);
  list.number("size", attributes.size);
  list.hex("config", attributes.config);
  list.number("{ sample_period, sample_freq }", attributes.sample_period);
  list.bits("sample_type", attributes.sample_type, sample_type_bits);
  list.bits("read_format", attributes.read_format, read_format_bits);
  add_flags(list, attributes);
  list.number("{ wakeup_events, wakeup_watermark }", attributes.wakeup_events);
  list.number("bp_type", attributes.bp_type);
  list.hex("{ bp_addr, config1 }", attributes.config1);
  list.hex("{ bp_len, config2 }", attributes.config2);
  list.bits("branch_sample_type", attributes.branch_sample_type, branch_type_bits);
  list.hex("sample_regs_user", attributes.sample_regs_user);
  list.number("sample_stack_user", attributes.sample_stack_user);
  list.number("clockid", static_cast<std::uint32_t>(attributes.clockid));
  list.hex("sample_regs_intr", attributes.sample_regs_intr);
  list.number("aux_watermark", attributes.aux_watermark);
  list.number("sample_max_stack", attributes.sample_max_stack);
  list.number("aux_sample_size", attributes.aux_sample_size);
  list.number("sig_data", attributes.sig_data);
  return list.fields;
}

std::string attribute_listing(const perf_event_attr& attributes) {
  const std::string rule(60, '-');
  auto text = fmt::format("{}\nperf_event_attr:\n", rule);
  for (const auto& [name, value] : describe_attributes(attributes))
    text += fmt::format("  {:<32} {}\n", name, value);
  return text + rule + '\n';
}

}  // namespace perfhost::events

#pragma once

#include <array>
#include <bitset>
#include <perfhost/host.hpp>
#include <string_view>

#include "engine/events/event.hpp"

namespace perfhost::script {

enum Field : std::uint8_t {
  comm,
  pid,
  tid,
  cpu,
  time,
  period,
  event,
  ip,
  sym,
  symoff,
  dso,
  srcline,
  trace,
  synth,
  // From here on, fields need the detailed printer.
  misc,
  tod,
  flags,
  addr,
  data_src,
  weight,
  ins_lat,
  iregs,
  uregs,
  brstack,
  brstacksym,
  brstackoff,
  bpf_output,
  insnlen,
  insn,
  phys_addr,
  data_page_size,
  code_page_size,
  srccode,
  callindent,
  disasm,
  brstackinsn,
  brstackinsnlen,
  brstackdisasm,
  ipc,
  metric,
  field_count
};

using Fields = std::bitset<field_count>;

inline bool lists_blocks(Fields fields) {
  return fields[brstackinsn] || fields[brstackinsnlen] || fields[brstackdisasm];
}

// Whether these fields of the event need the detailed printer.
bool has_details(Fields fields, const events::Event& recorded);

// What -F asked for, for each type of event.
class FieldChoice {
 public:
  FieldChoice();

  // "comm,ip" replaces the choice, and "+pid,-dso" changes it. "sw:" in front limits either to
  // one type of event.
  void apply(std::string_view list);

  // Without the fields that the event lacks. None means that its samples are not printed.
  Fields for_event(const events::Event& recorded, bool with_stacks) const;
  // Flame graph scripts ask any recording for the CPU among other fields, and do without it.
  bool leaves_out_cpu(const events::Event& recorded) const;
  // Throws if the event lacks any other field that the user named.
  void check(const events::Event& recorded) const;
  // A name that is no field's is a sort key's. This throws UsageError if it is not.
  void require_keys(const Host& host) const;
  bool has_keys() const;
  Fields of_any_type() const;
  const std::vector<std::string>& keys_for(const events::Event& recorded) const {
    return choice_for(recorded).keys;
  }

  bool addresses_are_optional = false;  // Tools that decode traces ask for them of any recording.

 private:
  struct Choice {
    Fields chosen;
    Fields named;
    Fields decided;  // Named, or turned down.
    std::vector<std::string> keys;
  };

  const Choice& choice_for(const events::Event& recorded) const;

  // By type. The last two are for all other PMUs, and for a decoder's own events.
  std::array<Choice, PERF_TYPE_MAX + 2> choices_;
  std::vector<std::string> other_names_;
};

}  // namespace perfhost::script

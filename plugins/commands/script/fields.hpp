#pragma once

#include <bitset>
#include <string_view>

#include "perfdata/metadata.hpp"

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
  field_count
};

using Fields = std::bitset<field_count>;

// What -F asked for.
class FieldChoice {
 public:
  FieldChoice();

  // "comm,ip" replaces the choice, and "+pid,-dso" changes it.
  void apply(std::string_view list);

  // Drops the default fields that the event lacks. Throws if it lacks one that the user named.
  Fields for_event(const perfdata::Event& recorded) const;

 private:
  Fields chosen_;
  Fields named_;
};

}  // namespace perfhost::script

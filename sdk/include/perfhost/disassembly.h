/* The machine instructions at a recording's locations. Get the table from the host:
 * load(PERFHOST_DISASSEMBLY_1, PERFHOST_DISASSEMBLY_NAME). A host of version 1.0 has none. */
#ifndef PERFHOST_DISASSEMBLY_H
#define PERFHOST_DISASSEMBLY_H

#include <perfhost/profile.h>

#define PERFHOST_DISASSEMBLY_1 "disassembly/1"
#define PERFHOST_DISASSEMBLY_NAME "engine"

typedef struct perfhost_instruction {
  uint32_t size;
  uint32_t location;    /* The one that was asked for. */
  uint64_t address;     /* Of its first byte, as `annotate` shows it. */
  perfhost_string text; /* Such as "call   1040 <puts@plt>". */
} perfhost_instruction;

typedef struct perfhost_disassembly {
  uint32_t size;

  /* Visits, in any order, the instruction that holds each of the locations, unless its code is not
   * on this machine. An instruction lives for the visit. `profile` is one that the host gave, and
   * no other thread may use it meanwhile. */
  perfhost_status (*instructions)(
      const perfhost_profile* profile, const uint32_t* locations, uint32_t count, void* visitor,
      perfhost_status (*visit)(void* visitor, const perfhost_instruction* instruction));
} perfhost_disassembly;

#endif

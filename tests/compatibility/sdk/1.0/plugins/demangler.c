#include <perfhost/demangler.h>

#include "aged.h"

static perfhost_status demangle(const char* name, perfhost_string* plain) {
  name += strlen("_Frozen_");
  *plain = (perfhost_string){name, strlen(name)};
  return success;
}

AGED_TABLE(perfhost_demangler, demangler, demangle, .demangle = demangle)

#define PROVIDERS(PROVIDE) \
  PROVIDE(PERFHOST_DEMANGLER_1 " _Frozen_", "frozen", "A demangler of 1.0", &demangler)
PERFHOST_C_PLUGIN(PROVIDERS)

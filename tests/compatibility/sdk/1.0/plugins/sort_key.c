/* Groups samples by the first letter of their function. */
#include <perfhost/sort_key.h>

#include "aged.h"

static perfhost_status create(const perfhost_host* host, const perfhost_profile* profile,
                              void** state) {
  (void)host;
  *state = (void*)profile;
  return success;
}

static perfhost_status compute(void* state, const perfhost_key_input* input, uint64_t* values) {
  const perfhost_profile* profile = state;
  for (uint32_t row = 0; row < input->count; ++row) {
    FETCH(symbol, name, profile, input->ids[row]);
    values[row] = (unsigned char)symbol->name.data[0];
  }
  return success;
}

static perfhost_status describe(void* state, uint64_t value, perfhost_key_text* text) {
  (void)state;
  static char letter;
  letter = (char)value;
  perfhost_copy_struct(text, AGED(perfhost_key_text, text, .text = {&letter, 1}));
  return success;
}

AGED_TABLE(perfhost_sort_key, key, describe, .depends_on = PERFHOST_DEPENDS_ON_SYMBOL,
           .heading = "Initial", .create = create, .compute = compute, .describe = describe)

#define PROVIDERS(PROVIDE) PROVIDE(PERFHOST_SORT_KEY_1, "frozen", "A sort key of 1.0", &key)
PERFHOST_C_PLUGIN(PROVIDERS)

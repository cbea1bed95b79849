/* Plugins with one fault each, chosen when this is compiled. */
#include <perfhost/sort_key.h>

#ifdef TOO_NEW_ABI
#undef PERFHOST_ABI_VERSION
#define PERFHOST_ABI_VERSION 99
#endif

#ifdef TOO_NEW_INTERFACE
#define INTERFACE "sort-key/99"
#else
#define INTERFACE PERFHOST_SORT_KEY_1
#endif

#ifdef DUPLICATE
#define NAME "comm"
#else
#define NAME "faulty"
#endif

void function_that_nobody_defines(void);

static perfhost_status compute(void* state, const perfhost_key_input* input, uint64_t* values) {
  (void)state;
#ifdef UNDEFINED_SYMBOL
  function_that_nobody_defines();
#endif
  for (uint32_t row = 0; row < input->count; ++row) values[row] = 7;
#ifdef FAILING
  return (perfhost_status){3, "out of ideas"};
#else
  return (perfhost_status){0, NULL};
#endif
}

/* As short as a table from an SDK that ended at `compute` would be. */
static const perfhost_sort_key key = {.size = offsetof(perfhost_sort_key, describe),
                                      .depends_on = PERFHOST_DEPENDS_ON_THREAD,
                                      .column_type = PERFHOST_COLUMN_UNSIGNED,
                                      .compute = compute};

#define PROVIDERS(PROVIDE) PROVIDE(INTERFACE, NAME, "A fault", &key)
PERFHOST_C_PLUGIN(PROVIDERS)

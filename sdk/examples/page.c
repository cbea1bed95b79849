/* A sort key in plain C:  perfhost --plugin ./page.so report -s dso,page */
#include <perfhost/sort_key.h>

/* Groups samples by the 4 KiB page of the file that their code is in. */
static perfhost_status compute(void* state, const perfhost_key_input* input, uint64_t* values) {
  const perfhost_profile* profile = state;
  perfhost_status status = {0, NULL};
  for (uint32_t row = 0; row < input->count && status.code == 0; ++row) {
    perfhost_location location = {.size = sizeof(location)};
    status = profile->location(profile->self, input->ids[row], &location);
    values[row] = location.address / 4096;
  }
  return status;
}

static perfhost_status create(const perfhost_host* host, const perfhost_profile* profile,
                              void** state) {
  (void)host;
  *state = (void*)profile;
  return (perfhost_status){0, NULL};
}

static const perfhost_sort_key page_key = {.size = sizeof(page_key),
                                           .depends_on = PERFHOST_DEPENDS_ON_LOCATION,
                                           .column_type = PERFHOST_COLUMN_UNSIGNED,
                                           .heading = "Page",
                                           .create = create,
                                           .compute = compute};

#define PROVIDERS(PROVIDE) PROVIDE(PERFHOST_SORT_KEY_1, "page", "The page of code", &page_key)
PERFHOST_C_PLUGIN(PROVIDERS)

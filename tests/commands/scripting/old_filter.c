/* A dlfilter from before the sample had its last two fields, and from an age of a shorter place.
 * It knows each only by offsets. It keeps the samples of cpu-clock in a function named "inner". */
#include <stdint.h>
#include <string.h>

struct sample {
  uint32_t size;
  uint64_t ip;
  char rest[176];
  const char* event;
};

struct place {
  uint32_t size;
  const char* symbol;
};

struct {
  void* before[3];
  int32_t (*resolve_address)(void* context, uint64_t address, struct place* place);
  void* after[124];
} perf_dlfilter_fns;

int filter_event(void* data, const struct sample* sample, void* context) {
  struct {
    struct place place;
    uint64_t guard;
  } result = {{sizeof(struct place)}, 42};
  if (sample->size < sizeof(*sample) || strcmp(sample->event, "cpu-clock") != 0) return -1;
  if (perf_dlfilter_fns.resolve_address(context, sample->ip, &result.place) != 0) return -2;
  if (result.guard != 42 || result.place.size != sizeof(struct place)) return -3;
  return result.place.symbol == NULL || strcmp(result.place.symbol, "inner") != 0;
}

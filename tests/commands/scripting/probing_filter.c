/* A dlfilter that prints what it is told, and keeps the samples with an odd period. With the
 * argument "fail" it fails. */
#include <perf/perf_dlfilter.h>
#include <stdio.h>
#include <string.h>

struct perf_dlfilter_fns perf_dlfilter_fns;

static int seen;

int start(void** data, void* context) {
  int count = 0;
  char** arguments = perf_dlfilter_fns.args(context, &count);
  *data = count > 0 && strcmp(arguments[0], "fail") == 0 ? arguments[0] : NULL;
  return perf_dlfilter_fns.resolve_ip(context) == NULL ? 0 : -1;
}

int filter_event_early(void* data, const struct perf_dlfilter_sample* sample, void* context) {
  seen += 1;
  return data != NULL ? -5 : 0;
}

static void print_place(const struct perf_dlfilter_al* place) {
  printf(" %s+%u %s %llx", place->sym ? place->sym : "-", place->symoff, place->dso, place->addr);
}

int filter_event(void* data, const struct perf_dlfilter_sample* sample, void* context) {
  const struct perf_dlfilter_al* code = perf_dlfilter_fns.resolve_ip(context);
  printf("%s %s %llu", sample->event, code->comm, sample->time);
  print_place(code);
  struct perf_dlfilter_al mapped = {.size = sizeof(mapped)};
  if (perf_dlfilter_fns.resolve_address(context, 0x400020, &mapped) == 0) print_place(&mapped);

  __u32 length = 0;
  const __u8* instruction = perf_dlfilter_fns.insn(context, &length);
  if (instruction != NULL) {
    __u8 bytes[16];
    const int count = perf_dlfilter_fns.object_code(context, sample->ip, bytes, length);
    __u32 line = 0;
    const char* path = perf_dlfilter_fns.srcline(context, &line);
    printf(" %u %d %d %s:%u", length, count, memcmp(bytes, instruction, length), path, line);
    printf(" %d %d %d %llu %u", code->is_64_bit, code->sym_binding, sample->vcpu,
           sample->raw_callchain_nr, sample->size);
  }
  printf("\n");
  return sample->period % 2 == 0;
}

int stop(void* data, void* context) {
  printf("seen %d\n", seen);
  return 0;
}

const char* filter_description(const char** more) { return "Says what it sees"; }

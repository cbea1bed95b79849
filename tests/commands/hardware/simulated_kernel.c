// For LD_PRELOAD: takes and refuses hardware events as Linux does on the machine that $SIMULATED
// names. One that it takes counts page faults. It adds a line for each to the file "opened".
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

// The types of the simulated PMUs. The first kind of core is CPU 0, and the second CPU 1.
enum { first_kind = PERF_TYPE_RAW, second_kind = 100, ibs = 101, uncore = 102 };

static int is(const char* machine) { return strcmp(getenv("SIMULATED"), machine) == 0; }

static int is_generic(const struct perf_event_attr* event) {
  return event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE;
}

static int excludes_any(const struct perf_event_attr* event) {
  return event->exclude_user || event->exclude_kernel || event->exclude_hv || event->exclude_guest;
}

static int refusal_of_amd(const struct perf_event_attr* event) {
  if (event->precise_ip > 2 || (event->sample_type & PERF_SAMPLE_BRANCH_STACK) != 0)
    return EOPNOTSUPP;
  const int is_ibs = event->type == ibs || event->precise_ip != 0;
  const int has_good_period =
      event->sample_period != 0 && (event->freq || event->sample_period % 16 == 0);
  return is_ibs && (excludes_any(event) || !has_good_period) ? EINVAL : 0;
}

// Without Sscofpmf, and for an ordinary user.
static int refusal_of_riscv(const struct perf_event_attr* event) {
  if (!event->exclude_kernel) return EACCES;
  return EINVAL;
}

static int refusal(const struct perf_event_attr* event) {
  if (is("amd")) return refusal_of_amd(event);
  if (is("riscv")) return refusal_of_riscv(event);
  if (is("apple")) return event->exclude_guest ? 0 : EOPNOTSUPP;
  if (is("big.LITTLE 6.1") && is_generic(event) && event->config >> 32 != 0) return ENOENT;
  if (is("linux 5.10") && (event->sample_type & PERF_SAMPLE_WEIGHT_STRUCT) != 0) return EINVAL;
  return event->precise_ip > 2 ? EOPNOTSUPP : 0;
}

static void note(const struct perf_event_attr* event, long cpu) {
  uint64_t config3 = 0;
  if (event->size >= PERF_ATTR_SIZE_VER7 + sizeof(config3))
    memcpy(&config3, (const char*)event + PERF_ATTR_SIZE_VER7, sizeof(config3));
  FILE* log = fopen("opened", "a");
  if (log == NULL) abort();
  fprintf(log, "type=%u config=%#llx config3=%llu precise=%d cpu=%ld\n", event->type, event->config,
          (unsigned long long)config3, (int)event->precise_ip, cpu);
  fclose(log);
}

// Changes the request to the one for the real kernel. Returns the error, if it is refused.
static int translate(struct perf_event_attr* event, const struct perf_event_attr* asked, long* tid,
                     long* cpu) {
  const int error = refusal(asked);
  if (error != 0) return error;
  const long asked_cpu = *cpu;
  if (is("hybrid") || is("big.LITTLE") || is("big.LITTLE 6.1")) {
    const long own = (is_generic(asked) ? asked->config >> 32 : asked->type) == second_kind;
    if (*cpu >= 0 && *cpu != own) return ENOENT;
    *cpu = own;
  }
  note(asked, asked_cpu);
  if (asked->type == uncore) {
    *tid = 0;
    *cpu = -1;
  }
  event->type = PERF_TYPE_SOFTWARE;
  event->config = PERF_COUNT_SW_PAGE_FAULTS;
  event->config1 = event->config2 = 0;
  event->size = PERF_ATTR_SIZE_VER7;
  event->precise_ip = 0;
  event->sample_type &= ~(uint64_t)PERF_SAMPLE_BRANCH_STACK;
  return 0;
}

long syscall(long number, ...) {
  va_list list;
  va_start(list, number);
  void* first = va_arg(list, void*);
  long rest[5];
  for (int index = 0; index < 5; ++index) rest[index] = va_arg(list, long);
  va_end(list);

  struct perf_event_attr event;
  const struct perf_event_attr* asked = first;
  if (number == SYS_perf_event_open && asked != NULL &&
      (is_generic(asked) || asked->type == first_kind || asked->type >= second_kind)) {
    event = *asked;
    rest[1] = (int)rest[1];
    const int error = translate(&event, asked, &rest[0], &rest[1]);
    if (error != 0) {
      errno = error;
      return -1;
    }
    first = &event;
  }
  union {
    void* address;
    long (*call)(long, ...);
  } real = {dlsym(RTLD_NEXT, "syscall")};
  return real.call(number, first, rest[0], rest[1], rest[2], rest[3], rest[4]);
}

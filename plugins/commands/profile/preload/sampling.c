#include "sampling.h"

#include <math.h>
#include <time.h>

#include "bell.h"

#define LEAST_INTERVAL 8192
/* How many samples stand for the live bytes of the process, and at least for those of a site. */
#define LIVE_SAMPLES 1024
#define LIVE_SAMPLES_A_SITE 16
/* The same for the bytes that were freed lately. Those count half as much in each epoch. */
#define FREED_SAMPLES 512
#define FREED_SAMPLES_A_SITE 4
#define EPOCH_NANOSECONDS 250000000

/* Threads may spoil each other's halving, which changes only the intervals. */
struct tally {
  _Atomic uint64_t live;
  _Atomic uint64_t freed;
};

static struct tally of_process, of_site[SITE_COUNT];
static _Atomic uint64_t tally_epoch, tally_cpu_epoch;
static uint64_t chosen_interval;

PER_THREAD uint64_t bytes_left[SITE_COUNT];
static PER_THREAD float mean_intervals[SITE_COUNT];
static PER_THREAD uint64_t thread_epoch;
static PER_THREAD uint64_t random_state;

void start_sampling(uint64_t fixed_interval) { chosen_interval = fixed_interval; }

/* Or else all children would take the same samples. */
void restart_sampling_in_child(void) {
  random_state = 0;
  memset(bytes_left, 0, sizeof(bytes_left));
  of_process.live = of_process.freed = 0;
  for (int site = 0; site < SITE_COUNT; ++site) of_site[site].live = of_site[site].freed = 0;
}

/* Between 0 and 1, which it never is. The generator is SplitMix64. */
static double uniform(void) {
  if (random_state == 0)
    random_state = read_clock(CLOCK_MONOTONIC) ^ (uintptr_t)&random_state << 24;
  uint64_t bits = random_state += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return ((double)((bits ^ bits >> 31) >> 12) + 0.5) * 0x1p-52;
}

static uint64_t least(uint64_t one, uint64_t other) { return one < other ? one : other; }
static uint64_t most(uint64_t one, uint64_t other) { return one > other ? one : other; }

static uint64_t mean_interval_of(uint32_t site) {
  if (chosen_interval != 0) return chosen_interval;
  const struct tally* own = &of_site[site];
  const uint64_t for_live = least(of_process.live / LIVE_SAMPLES, own->live / LIVE_SAMPLES_A_SITE);
  const uint64_t for_freed =
      least(of_process.freed / FREED_SAMPLES, own->freed / FREED_SAMPLES_A_SITE);
  return most(LEAST_INTERVAL, most(for_live, for_freed));
}

static void draw_interval(uint32_t site) {
  mean_intervals[site] = (float)least(mean_interval_of(site), 1ULL << 48);
  bytes_left[site] = (uint64_t)(-log(uniform()) * mean_intervals[site]) + 1;
}

/* An epoch must pass in CPU time too, or a process that seldom gets a CPU would spend it sampling.
 */
static void age_tallies(uint64_t epoch) {
  const uint64_t last = tally_epoch;
  if (epoch <= last) return;
  tally_epoch = epoch;
  const uint64_t cpu_epoch = read_clock(CLOCK_PROCESS_CPUTIME_ID) / EPOCH_NANOSECONDS;
  const uint64_t halvings = least(least(epoch - last, cpu_epoch - tally_cpu_epoch), 63);
  tally_cpu_epoch = cpu_epoch;
  of_process.freed = of_process.freed >> halvings;
  for (int site = 0; site < SITE_COUNT; ++site)
    of_site[site].freed = of_site[site].freed >> halvings;
}

/* A site that has gone quiet may have a long interval left. The process has no memory, so that can
 * be drawn again at any time. */
static void follow_epochs(void) {
  const uint64_t epoch = read_clock(CLOCK_MONOTONIC) / EPOCH_NANOSECONDS;
  if (epoch == thread_epoch) return;
  thread_epoch = epoch;
  age_tallies(epoch);
  memset(bytes_left, 0, sizeof(bytes_left));
}

uint64_t weigh(uint32_t site, size_t size) {
  if (bytes_left[site] == 0) draw_interval(site);
  if (passes_unsampled(site, size)) return 0;
  const double probability = -expm1(-(double)size / mean_intervals[site]);
  bytes_left[site] = 0;
  follow_epochs();
  /* Rounding at random keeps small weights unbiased too. */
  return probability < 1 ? (uint64_t)((double)size / probability + uniform()) : size;
}

void count_live(uint32_t site, uint64_t weight) {
  of_process.live += weight;
  of_site[site].live += weight;
}

void count_freed(uint32_t site, uint64_t weight) {
  count_live(site, -weight);
  of_process.freed += weight;
  of_site[site].freed += weight;
}

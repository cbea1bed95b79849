/* The library's side of protocol.h. None of these allocates. They may change errno. */
#ifndef PERFHOST_HEAP_BELL_H
#define PERFHOST_HEAP_BELL_H

#include <stdbool.h>
#include <time.h>

#include "protocol.h"

uint64_t read_clock(clockid_t clock); /* In nanoseconds. */

/* False if the bell's address is taken. */
bool open_bell(void);

void tell_started(enum heap_message_kind kind);
/* Gives the block's number. */
uint64_t tell_allocated(uintptr_t address, uint64_t size, uint64_t weight);
void tell_freed(uintptr_t address, uint64_t number);
void tell_kept(uint64_t number);

#endif

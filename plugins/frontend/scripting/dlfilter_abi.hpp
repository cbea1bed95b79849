// The layouts that filters built against perf's <perf/perf_dlfilter.h> expect. Structs have only
// ever grown at their ends, so a filter of any age reads the part that it knows.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>

namespace perfhost::script::dlfilter {

struct Sample {
  std::uint32_t size = sizeof(Sample);
  std::uint16_t instruction_latency;
  std::uint16_t stage_latency;
  std::uint64_t ip;
  std::int32_t pid;
  std::int32_t tid;
  std::uint64_t time;
  std::uint64_t address;
  std::uint64_t id;
  std::uint64_t stream_id;
  std::uint64_t period;
  std::uint64_t weight;
  std::uint64_t transaction;
  std::uint64_t instruction_count;
  std::uint64_t cycle_count;
  std::int32_t cpu;
  std::uint32_t flow;
  std::uint64_t data_source;
  std::uint64_t physical_address;
  std::uint64_t data_page_size;
  std::uint64_t code_page_size;
  std::uint64_t cgroup;
  std::uint8_t mode;
  std::uint8_t address_has_place;
  std::uint16_t misc;
  std::uint32_t payload_size;
  const void* payload;
  std::uint64_t branch_count;
  const void* branches;
  std::uint64_t chain_length;
  const void* chain;
  const char* event;
  // Before Linux 6.0 it ended here.
  std::int32_t guest_pid = 0;
  std::int32_t guest_cpu = -1;
};

struct Place {
  std::uint32_t size = sizeof(Place);
  std::uint32_t offset_in_symbol;
  const char* symbol;
  std::uint64_t offset;
  std::uint64_t symbol_start;
  std::uint64_t symbol_end;
  const char* file;
  std::uint8_t binding;
  std::uint8_t is_64_bit;
  std::uint8_t in_kernel;
  std::uint32_t build_id_size;
  const char* build_id;
  std::uint8_t is_filtered_out;
  const char* thread_name;
};

// Each takes the context that the filter's own function was given.
struct Services {
  const Place* (*resolve_ip)(void*);
  const Place* (*resolve_addr)(void*);
  char** (*args)(void*, int* count);
  std::int32_t (*resolve_address)(void*, std::uint64_t address, Place* place);
  const char* (*insn)(void*, std::uint32_t* length);
  const char* (*srcline)(void*, std::uint32_t* line);
  const perf_event_attr* (*attr)(void*);
  std::int32_t (*object_code)(void*, std::uint64_t address, void* buffer, std::uint32_t size);
  void (*al_cleanup)(void*, Place* place);  // Since Linux 6.6. Older filters keep room for it.
};

using Start = int(void** data, void* context);
using Stop = int(void* data, void* context);
using Judge = int(void* data, const Sample* sample, void* context);
using Describe = const char*(const char** long_description);

}  // namespace perfhost::script::dlfilter

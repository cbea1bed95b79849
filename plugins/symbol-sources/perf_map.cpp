// Names a JIT's code from the /tmp/perf-PID.map that its process wrote.
#include "support/perf_map.hpp"

#include <perfhost/symbol_source.hpp>

namespace perfhost {
namespace {

void list_symbols(const MappedFile& file, const SymbolList& list) {
  for_each_perf_map_line(list.read_process_file(perf_map_path(file.pid)),
                         [&](std::uint64_t start, std::uint32_t length, std::string_view name) {
                           list.add_function(start, length, name);
                         });
}

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::symbol_source<perfhost::list_symbols>(
    "perf-map", "The names that a JIT writes to /tmp/perf-PID.map", "jit"))

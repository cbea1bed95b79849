// Serves the SDK's disassembly interface. It is a plugin apart because it loads the disassemblers.
#include <perfhost/disassembly.h>

#include "engine/query/annotation/annotator.hpp"
#include "engine/query/annotation/lines.hpp"
#include "engine/query/profile_interface.hpp"
#include "ipc_meter.hpp"

namespace perfhost::services {
namespace {

using Visit = perfhost_status (*)(void*, const perfhost_instruction*);

struct Wanted {
  annotation::FunctionHits hits;
  std::vector<std::pair<LocationId, std::uint64_t>> places;  // Each with its address.
};

// By file and start, since each function is decoded once.
std::map<std::pair<FileId, std::uint64_t>, Wanted> by_function(
    query::Recording& recording, std::span<const std::uint32_t> locations) {
  const auto& catalog = recording.catalog();
  std::map<std::pair<FileId, std::uint64_t>, Wanted> all;
  for (const std::uint32_t id : locations) {
    if (id >= catalog.locations.size()) throw Error("there is no location " + std::to_string(id));
    const auto& place = catalog.locations[LocationId(id)];
    const auto& file = catalog.files[place.file];
    if (!file.binary) continue;
    auto function = file.binary->function_at(place.address);
    if (!function) function = file.binary->nameless_function_at(place.address);
    if (!function) continue;
    auto& [hits, places] = all[{place.file, function->start}];
    hits = {.file = &file, .function = *function, .demangler = &recording.names().demangler()};
    places.emplace_back(id, place.address);
  }
  return all;
}

void visit_function(const Wanted& wanted, void* visitor, Visit visit) try {
  const annotation::EventGroup no_events;
  annotation::SourceFiles no_sources({});
  const auto code =
      annotation::annotate(no_events, wanted.hits, no_sources, {.finds_lines = false});
  for (const auto& [location, place] : wanted.places) {
    const std::uint64_t address = place - wanted.hits.function.start + code.address;
    const auto holder = std::ranges::find_if(code.instructions, [&](const auto& each) {
      return address - each.address < each.bytes.size();
    });
    if (holder == code.instructions.end()) continue;
    const auto text = annotation::instruction_text(*holder);
    const perfhost_instruction flat{sizeof(flat), location, holder->address, borrow(text)};
    check(visit(visitor, &flat));
  }
} catch (const symbols::MissingCode&) {
  return;
}

perfhost_status instructions(const perfhost_profile* profile, const std::uint32_t* locations,
                             std::uint32_t count, void* visitor, Visit visit) {
  return guarded([&] {
    auto& recording = query::ProfileInterface::recording_of(received(profile));
    for (const auto& [start, wanted] : by_function(recording, {locations, count}))
      visit_function(wanted, visitor, visit);
  });
}

constexpr perfhost_disassembly disassembly = {.size = sizeof(perfhost_disassembly),
                                              .instructions = instructions};
constexpr frontend::IpcTable ipc{sizeof(frontend::IpcTable), make_ipc_meter};

}  // namespace
}  // namespace perfhost::services

PERFHOST_PLUGIN(
    perfhost::Provider<perfhost_disassembly>{
        PERFHOST_DISASSEMBLY_1, PERFHOST_DISASSEMBLY_NAME,
        "Gives other plugins the instructions at a recording's locations",
        perfhost::services::disassembly},
    perfhost::Provider<perfhost::frontend::IpcTable>{
        perfhost::frontend::ipc_interface, perfhost::frontend::ipc_name,
        "Gives report the instructions per cycle of functions", perfhost::services::ipc})

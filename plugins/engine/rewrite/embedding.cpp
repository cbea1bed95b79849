#include "engine/rewrite/embedding.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "engine/capture/output/place_reader.hpp"
#include "engine/perfdata/feature_update.hpp"
#include "engine/sources/perf/perf_source.hpp"
#include "engine/symbols/jit/jit_table.hpp"
#include "engine/symbols/store/embedded_format.hpp"
#include "engine/symbols/store/jit_stripping.hpp"
#include "engine/symbols/store/section_writer.hpp"
#include "system/sysfs.hpp"

namespace perfhost::rewrite {
namespace {

using embedded::Place;

// Null unless every reader needs the rules: for stack copies, or for the link register.
const unwind::Architecture* architecture_to_unwind(const perfdata::Metadata& metadata) {
  const auto has = [&](std::uint64_t fields) {
    return std::ranges::any_of(metadata.events, [&](const auto& event) {
      return (event.attributes.sample_type & fields) == fields;
    });
  };
  const auto* unwound = unwind::find_architecture(metadata.architecture());
  if (has(PERF_SAMPLE_STACK_USER) && unwound != nullptr) return unwound;
  const auto* linking = unwind::find_linking_architecture(metadata.architecture());
  const bool needs_register = linking != nullptr && linking->link_register_mask != 0;
  return has(PERF_SAMPLE_CALLCHAIN | (needs_register ? std::uint64_t{PERF_SAMPLE_REGS_USER} : 0))
             ? linking
             : nullptr;
}

// Only a whole dump tells which function an address was at a given time.
std::string jit_dump_of(const model::File& file, const symbols::JitTable& table) {
  if (file.embedded != nullptr) return std::string(file.embedded->jit_dump);
  return table.path.empty() ? "" : embedded::strip_jit_dump(kernel::text_of(table.path)).bytes;
}

void require_room_for_features(const perfdata::Reader& reader) {
  const auto& metadata = reader.metadata();
  if (std::filesystem::is_directory(reader.input().name))
    throw Error(reader.input().name +
                " is a folder: first make a file of it with `perfhost inject`");
  if (!metadata.is_pipe_format && metadata.data.size != 0 && reader.input().seekable) return;
  throw Error(
      reader.input().name +
      (metadata.data.size == 0 && !metadata.is_pipe_format ? " was not finished" : " is a pipe") +
      ", and so has no place for symbols: first make a file of it with `perfhost inject`");
}

}  // namespace

Embedded embed_symbols(query::Recording& recording, Extent extent, bool warns) {
  const auto& stored = dynamic_cast<const sources::PerfSource&>(recording.source()).reader();
  require_room_for_features(stored);
  recording.settings().runtime_frames = true;
  if (recording.has_details()) recording.ask_for_details();
  while (recording.next() != nullptr) {
  }
  const auto& catalog = recording.catalog();
  std::map<FileId, std::set<std::uint64_t>> addresses;
  for (const auto& location : catalog.locations) {
    // The records hold the names of added frames.
    if (catalog.files[location.file].binary && !catalog.files[location.file].is_added)
      addresses[location.file].insert(location.instruction());
  }

  const auto* architecture = architecture_to_unwind(stored.metadata());
  std::map<FileId, std::set<std::uint64_t>> callers;
  for (StackId stack(1); architecture != nullptr && stack < catalog.stacks.size(); ++stack) {
    if (catalog.stacks[stack].caller == no_stack) continue;
    const auto& caller = catalog.locations[catalog.stacks[catalog.stacks[stack].caller].label];
    callers[caller.file].insert(caller.instruction());
  }
  embedded::SectionWriter writer;
  Embedded totals;
  for (const auto& [id, needed] : addresses) {
    const auto& file = catalog.files[id];
    const bool lacks_id = file.build_id.empty() && (file.kind == PERFHOST_FILE_PROGRAM ||
                                                    file.kind == PERFHOST_FILE_LIBRARY);
    if (extent != Extent::all_files && !lacks_id && file.embedded == nullptr) continue;
    capture::PlaceReader reader(file, recording.names().demangler(), architecture);
    const auto* table = dynamic_cast<const symbols::JitTable*>(file.binary.get());
    const auto dump = table != nullptr ? jit_dump_of(file, *table) : "";
    const auto places =
        table == nullptr ? reader.places_at(needed, callers[id]) : std::vector<Place>();
    if (dump.empty() && places.empty()) {
      const auto cause = file.binary->why_no_code();
      if (warns && file.kind != PERFHOST_FILE_JIT && !cause.empty())
        recording.host().warn("nothing is embedded for " + file.path + ": " + cause);
      continue;
    }
    writer.add_file(file.identity, places, dump);
    ++totals.files;
    totals.addresses += dump.empty() ? places.size() : needed.size();
  }
  const auto section = writer.finish();
  totals.bytes = section.size();
  perfdata::update_feature(stored.input(), stored.metadata(), perfdata::Feature::embedded_symbols,
                           section);
  return totals;
}

}  // namespace perfhost::rewrite

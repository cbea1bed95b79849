#include "engine/rewrite/embedding.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "engine/symbols/store/embedded_format.hpp"
#include "engine/symbols/store/jit_stripping.hpp"
#include "engine/unwind/rule_codec.hpp"
#include "engine/symbols/store/section_writer.hpp"
#include "system/sysfs.hpp"
#include "engine/perfdata/feature_update.hpp"
#include "engine/sources/records/file_table.hpp"
#include "engine/unwind/unwind_rules.hpp"
#include "engine/symbols/elf/elf_binary.hpp"
#include "engine/symbols/jit/jit_table.hpp"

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

int worth_of(const Place& place) {
  return (place.function.size != 0 ? 4 : 0) + (place.frames.empty() ? 0 : 2) +
         (place.rule.empty() ? 0 : 1);
}

class FileReader {
 public:
  FileReader(const model::File& file, symbols::Demangler& demangler,
             const unwind::Architecture* architecture)
      : file_(file), demangler_(demangler) {
    const auto* elf = dynamic_cast<const symbols::ElfBinary*>(file.binary.get());
    if (elf != nullptr && architecture != nullptr) rules_.emplace(elf->files(), *architecture);
  }

  std::vector<Place> places_at(const std::set<std::uint64_t>& addresses) {
    std::vector<Place> places;
    for (const std::uint64_t address : addresses) {
      auto place = read(address);
      const auto* earlier = file_.embedded != nullptr ? file_.embedded->find(address) : nullptr;
      // Without a build id, the file may be another by now.
      if (earlier != nullptr && (file_.build_id.empty() || worth_of(*earlier) > worth_of(place)))
        place = *earlier;
      if (worth_of(place) != 0) places.push_back(std::move(place));
    }
    return places;
  }

 private:
  Place read(std::uint64_t address) {
    auto& binary = *file_.binary;
    Place place{address};
    if (const auto function = binary.function_at(address)) {
      auto& name = names_[function->aliases.data()];
      if (name == nullptr) name = demangler_.choose(function->aliases).symbol->name;
      place.function = {function->start, name, static_cast<std::uint32_t>(function->length)};
    }
    place.frames = {{.line = binary.line_at(address)}};
    for (const auto call : binary.inlined_calls_at(address)) {
      place.frames.back().inlined_function = call;
      place.frames.push_back({.line = binary.call_site(address, place.frames.size() - 1)});
    }
    if (place.frames.size() == 1 && place.frames.front().line.path.empty()) place.frames.clear();
    if (const auto rule = rules_ ? rules_->rule_at(address) : std::nullopt) {
      place.rule = *encoded_rules_.insert(unwind::encode_rule(*rule)).first;
    }
    return place;
  }

  const model::File& file_;
  symbols::Demangler& demangler_;
  std::optional<unwind::CallFrameInfo> rules_;
  std::set<std::string> encoded_rules_;
  std::map<const symbols::RawSymbol*, const char*> names_;
};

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

Embedded embed_symbols(const Host& host, const std::string& path, bool force,
                       model::ReadSettings settings, Extent extent) {
  settings.ordered_samples = settings.inlines = false;
  query::Recording recording(host, perfdata::Input::open(path, force), settings);
  require_room_for_features(recording.reader());
  if (recording.has_details()) recording.ask_for_details();
  while (recording.next() != nullptr) {
  }
  const auto& catalog = recording.catalog();
  std::map<FileId, std::set<std::uint64_t>> addresses;
  for (const auto& location : catalog.locations) {
    if (catalog.files[location.file].binary)
      addresses[location.file].insert(location.instruction());
  }

  const auto* architecture = architecture_to_unwind(recording.reader().metadata());
  embedded::SectionWriter writer;
  Embedded totals;
  for (const auto& [id, needed] : addresses) {
    const auto& file = catalog.files[id];
    const bool lacks_id = file.build_id.empty() && (file.kind == PERFHOST_FILE_PROGRAM ||
                                                    file.kind == PERFHOST_FILE_LIBRARY);
    if (extent != Extent::all_files && !lacks_id && file.embedded == nullptr) continue;
    FileReader reader(file, recording.names().demangler(), architecture);
    const auto* table = dynamic_cast<const symbols::JitTable*>(file.binary.get());
    const auto dump = table != nullptr ? jit_dump_of(file, *table) : "";
    const auto places = table == nullptr ? reader.places_at(needed) : std::vector<Place>();
    if (dump.empty() && places.empty()) {
      const auto cause = file.binary->why_no_code();
      if (settings.advice != model::Advice::none && file.kind != PERFHOST_FILE_JIT &&
          !cause.empty())
        host.warn("nothing is embedded for " + file.path + ": " + cause);
      continue;
    }
    writer.add_file(file.identity, places, dump);
    ++totals.files;
    totals.addresses += dump.empty() ? places.size() : needed.size();
  }
  const auto section = writer.finish();
  totals.bytes = section.size();
  perfdata::update_feature(recording.reader().input(), recording.reader().metadata(),
                           perfdata::Feature::embedded_symbols, section);
  return totals;
}

void PlaceCollector::add(const symbols::RecordedFile& recorded,
                         const std::set<std::uint64_t>& offsets) {
  const model::File file{.binary = std::make_unique<symbols::ElfBinary>(recorded, origin_)};
  FileReader reader(file, demangler_, nullptr);
  writer_.add_file(sources::identity_of(recorded.path, {}, recorded.inode),
                   reader.places_at(offsets), {});
}

}  // namespace perfhost::rewrite

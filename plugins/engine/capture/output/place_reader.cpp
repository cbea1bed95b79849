#include "engine/capture/output/place_reader.hpp"

#include "engine/sources/records/file_table.hpp"
#include "engine/symbols/elf/elf_binary.hpp"
#include "engine/unwind/rule_codec.hpp"

namespace perfhost::capture {

using embedded::Place;

namespace {

int worth_of(const Place& place) {
  return (place.function.size != 0 ? 8 : 0) + (place.frames.empty() ? 0 : 4) +
         (place.rule.empty() ? 0 : 2) + (place.nameless_length != 0 ? 1 : 0);
}

}  // namespace

PlaceReader::PlaceReader(const model::File& file, symbols::Demangler& demangler,
                         const unwind::Architecture* architecture)
    : file_(file), demangler_(demangler) {
  const auto* elf = dynamic_cast<const symbols::ElfBinary*>(file.binary.get());
  if (elf != nullptr && architecture != nullptr) rules_.emplace(elf->files(), *architecture);
}

std::vector<Place> PlaceReader::places_at(const std::set<std::uint64_t>& addresses,
                                          const std::set<std::uint64_t>& callers) {
  std::vector<Place> places;
  for (const std::uint64_t address : addresses) {
    auto place = read(address, callers.contains(address));
    const auto* earlier = file_.embedded != nullptr ? file_.embedded->find(address) : nullptr;
    // Without a build id, the file may be another by now.
    if (earlier != nullptr && (file_.build_id.empty() || worth_of(*earlier) > worth_of(place)))
      place = *earlier;
    if (worth_of(place) != 0) places.push_back(std::move(place));
  }
  return places;
}

Place PlaceReader::read(std::uint64_t address, bool is_caller) {
  const bool falls_back = file_.fallback && !file_.binary->function_at(address);
  auto& binary = falls_back ? *file_.fallback : *file_.binary;
  Place place{address};
  if (const auto function = binary.function_at(address)) {
    auto& name = names_[function->aliases.data()];
    if (name == nullptr) name = demangler_.choose(function->aliases).symbol->name;
    place.function = {function->start, name, static_cast<std::uint32_t>(function->length)};
  } else if (const auto nameless = file_.binary->nameless_function_at(address)) {
    place.nameless_offset = static_cast<std::uint32_t>(address - nameless->start);
    place.nameless_length = static_cast<std::uint32_t>(nameless->length);
  }
  place.frames = {{.line = binary.line_at(address)}};
  for (const auto call : binary.inlined_calls_at(address)) {
    place.frames.back().inlined_function = call;
    place.frames.push_back({.line = binary.call_site(address, place.frames.size() - 1)});
  }
  if (place.frames.size() == 1 && place.frames.front().line.path.empty()) place.frames.clear();
  if (!rules_) return place;
  // A signal may have interrupted a caller, or else this is the last byte of its call.
  const bool calls = is_caller && rules_->follows_call(address + 1) == true;
  if (const auto rule = rules_->rule_at(calls ? address + 1 : address, calls)) {
    place.rule = *encoded_rules_.insert(unwind::encode_rule(*rule)).first;
  }
  return place;
}

void PlaceCollector::add(const symbols::RecordedFile& recorded,
                         const std::set<std::uint64_t>& offsets) {
  const model::File file{.binary = std::make_unique<symbols::ElfBinary>(recorded, origin_)};
  PlaceReader reader(file, demangler_, nullptr);
  writer_.add_file(sources::identity_of(recorded.path, {}, recorded.inode),
                   reader.places_at(offsets), {});
}

}  // namespace perfhost::capture

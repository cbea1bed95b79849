#include "engine/symbols/dwarf/debug_info.hpp"

#include <dwarf.h>

#include <algorithm>
#include <filesystem>

#include "perf/clocks.hpp"

namespace perfhost::symbols {
namespace {

std::string_view name_of_call(Dwarf_Die& call) {
  const auto name = linkage_name_of(call);
  return name.empty() ? "[unknown]" : name;
}

}  // namespace

const RawSymbol* DebugInfo::described_among(std::span<const RawSymbol> aliases) {
  if (const auto known = described_.find(aliases.data()); known != described_.end())
    return known->second;
  const std::uint64_t address = aliases.front().start;
  const auto unit = index_.unit_at(address);
  auto function = unit ? index_.function_at(*unit, address) : std::nullopt;
  return described_[aliases.data()] = function ? match_name(*function, aliases).symbol : nullptr;
}

DebugInfo::Calls& DebugInfo::calls_at(std::uint64_t address) {
  if (last_calls_.address == address) return last_calls_;
  const auto unit = index_.unit_at(address);
  return last_calls_ = {address, unit,
                        unit ? index_.inlined_calls_at(*unit, address) : std::vector<Dwarf_Die>()};
}

std::vector<std::string_view> DebugInfo::inlined_calls_at(std::uint64_t address) {
  auto& entries = calls_at(address).entries;
  std::vector<std::string_view> names(entries.size());
  std::ranges::transform(entries, names.begin(), name_of_call);
  return names;
}

SourceLine DebugInfo::line_at(std::uint64_t address) {
  const auto unit = index_.unit_at(address);
  return unit ? line_of(*unit, place_at(*unit, address)) : SourceLine();
}

SourceLine DebugInfo::call_site(std::uint64_t address, std::size_t call) {
  auto& [asked, unit, entries] = calls_at(address);
  return unit ? line_of(*unit, call_site_of(*unit, entries.at(call))) : SourceLine();
}

std::uint32_t DebugInfo::line_of_callee(std::uint64_t address, std::size_t call) {
  auto& [asked, unit, entries] = calls_at(address);
  int line = 0;
  if (unit) dwarf_decl_line(&entries.at(call), &line);
  return static_cast<std::uint32_t>(line);
}

std::vector<SourceFrame> DebugInfo::frames_at(std::uint64_t address) {
  const auto unit = index_.unit_at(address);
  if (!unit) return {};
  std::vector<SourceFrame> frames{{.line = line_of(*unit, place_at(*unit, address))}};
  for (auto& call : index_.inlined_calls_at(*unit, address)) {
    frames.back().inlined_function = name_of_call(call);
    frames.push_back({.line = line_of(*unit, call_site_of(*unit, call))});
  }
  return frames;
}

DebugInfo::Place DebugInfo::place_in(UnitId unit, std::uint64_t file, std::uint64_t line) {
  const auto files = index_.files_of(unit);
  return file < files.size() && !files[file].name.empty() ? Place{&files[file], line} : Place();
}

DebugInfo::Place DebugInfo::place_at(UnitId unit, std::uint64_t address) {
  const auto* row = index_.row_at(unit, address);
  return row != nullptr ? place_in(unit, row->file, row->line) : Place();
}

DebugInfo::Place DebugInfo::call_site_of(UnitId unit, Dwarf_Die& call) {
  return place_in(unit, number_of(call, DW_AT_call_file).value_or(0),
                  number_of(call, DW_AT_call_line).value_or(0));
}

std::string_view DebugInfo::path_of(UnitId unit, const LineFile& file) {
  auto& known = paths_[&file];
  if (!known.empty()) return known;
  namespace fs = std::filesystem;
  const std::string compiler_folder(text_of(index_.entry_of(unit), DW_AT_comp_dir));
  auto path = fs::path(file.folder) / file.name;
  // The table's first folder is the compiler's, even if that is relative.
  if (!path.native().starts_with(compiler_folder + '/')) path = compiler_folder / path;
  return known = names_.keep(path.native());
}

SourceLine DebugInfo::line_of(UnitId unit, Place place) {
  if (place.file == nullptr) return {};
  return {path_of(unit, *place.file), static_cast<std::uint32_t>(place.line)};
}

const SourceStamp* DebugInfo::source_stamp(std::uint64_t address, std::string_view path) {
  const auto unit = index_.unit_at(address);
  if (!unit) return nullptr;
  std::vector<Place> places{place_at(*unit, address)};
  for (auto& call : index_.inlined_calls_at(*unit, address)) {
    places.push_back(call_site_of(*unit, call));
  }
  for (const auto& [file, line] : places) {
    if (file == nullptr || path_of(*unit, *file) != path) continue;
    if (!stamps_.contains(file)) stamps_.emplace(file, stamp_of(index_, *unit, *file, built_));
    return &stamps_[file];
  }
  return nullptr;
}

SourceStamp stamp_of(CodeIndex& index, CodeIndex::UnitId unit, const LineFile& file,
                     std::int64_t built) {
  SourceStamp stamp{file.md5, built};
  if (!file.md5.empty()) return stamp;
  for (auto& function : index.functions_of(unit)) {
    const auto [declared, line] = index.declaration_of(unit, function);
    if (declared != nullptr && declared->name == file.name && declared->folder == file.folder &&
        dwarf_hasattr_integrate(&function, DW_AT_artificial) == 0) {
      const auto name = text_of(function, DW_AT_name);
      stamp.functions.push_back({name.substr(0, name.find('<')), line});
    }
  }
  return stamp;
}

std::int64_t build_time_of(const LocatedFiles& files, const timespec& recorded) {
  // Reproducible builds date their files in the first moments of 1970.
  constexpr std::int64_t first_day = 86'400'000'000'000;
  std::int64_t earliest = kernel::date_of(recorded);
  for (const auto& path : {files.runtime_path, files.debug_path}) {
    struct stat status{};
    const auto time = stat(path.c_str(), &status) == 0 ? kernel::date_of(status.st_mtim) : 0;
    if (time > first_day && (earliest == 0 || time < earliest)) earliest = time;
  }
  return earliest;
}

}  // namespace perfhost::symbols

#include "code_tables.hpp"

#include <algorithm>

#include "support/samples/text.hpp"

namespace perfhost::pprof {

CodeTables::CodeTables(const Profile& profile) : profile_(profile), functions_(profile) {
  strings_.id("");
}

std::uint32_t CodeTables::location_id(std::uint32_t location) {
  return location_ids_.get(location, [&] {
    locations_.push_back(location);
    return locations_.size();
  });
}

void CodeTables::write(Message<Root>& root) {
  for (std::uint32_t id = 1; id <= locations_.size(); ++id) write_location(root, id);
  functions_.name_files(samples::Functions::Threads::merged);
  // With no system name, pprof takes a name as it is.
  for (std::uint32_t id = 1; id <= functions_and_paths_.size(); ++id) {
    const auto [own_id, path] = functions_and_paths_[id - 1];
    Message<Function> function(root, Root::function);
    function.add_uint64(Function::id, id);
    function.add_int64(Function::name, string_id(functions_[own_id].name));
    function.add_int64(Function::filename, path);
  }
  write_mappings(root);
  for (const auto& text : strings_.all()) root.add_string(Root::string_table, text);
}

void CodeTables::write_location(Message<Root>& root, std::uint32_t id) {
  const auto place = profile_.location(locations_[id - 1]);
  if (std::ranges::find(files_, place.file) == files_.end()) files_.push_back(place.file);
  Message<Location> location(root, Root::location);
  location.add_uint64(Location::id, id);
  location.add_uint64(Location::mapping_id, place.file + 1);
  location.add_uint64(Location::address, place.address);
  for (const std::uint32_t level : profile_.expand_inlines(place.id)) {
    const std::uint32_t function = functions_.at(level);
    const auto source = profile_.source_line(level);
    const auto [path, is_new_path] = path_ids_.try_emplace(source.path);
    if (is_new_path) path->second = string_id(samples::valid_utf8(source.path));
    const auto [entry, is_new] = function_ids_.try_emplace(
        pack(function, path->second), static_cast<std::uint32_t>(function_ids_.size() + 1));
    if (is_new) functions_and_paths_.emplace_back(function, path->second);
    Message<Line> line(location, Location::line);
    line.add_uint64(Line::function_id, entry->second);
    line.add_int64(Line::line, source.line);
  }
}

// Addresses are offsets in files, so each file is as if mapped at 0.
void CodeTables::write_mappings(Message<Root>& root) {
  // pprof takes the first for the program.
  std::ranges::stable_partition(
      files_, [&](std::uint32_t id) { return profile_.file(id).kind == PERFHOST_FILE_PROGRAM; });
  for (const std::uint32_t id : files_) {
    const auto file = profile_.file(id);
    Message<Mapping> mapping(root, Root::mapping);
    mapping.add_uint64(Mapping::id, id + 1);
    mapping.add_uint64(Mapping::memory_limit, UINT64_MAX);
    mapping.add_int64(Mapping::filename, string_id(file.path));
    mapping.add_int64(Mapping::build_id, string_id(samples::hexadecimal(file.build_id)));
    for (const auto claim : {Mapping::has_functions, Mapping::has_filenames,
                             Mapping::has_line_numbers, Mapping::has_inline_frames}) {
      mapping.add_bool(claim, true);
    }
  }
}

}  // namespace perfhost::pprof

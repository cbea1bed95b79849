#include "locations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "fields.hpp"

namespace perfhost::pprof {
namespace {

constexpr std::size_t longest_path = 4096;
constexpr std::size_t longest_build_id = 256;
constexpr std::size_t most_inlined = 4096;
constexpr std::string_view kernel_name = "[kernel.kallsyms]";

// Empty for an id that is not hexadecimal, since no ELF note could match it.
std::string build_id_bytes(std::string_view digits) {
  if (digits.size() % 2 != 0 || digits.size() > longest_build_id) return {};
  std::string bytes;
  for (; !digits.empty(); digits.remove_prefix(2)) {
    const char* end = digits.data() + 2;
    unsigned char byte = 0;
    if (std::from_chars(digits.data(), end, byte, 16).ptr != end) return {};
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

// 0 leaves it to the host. A mapping has no kind, but only kernels use the upper addresses.
std::uint32_t kind_of(std::string_view path, std::uint64_t address) {
  const auto name = path.substr(path.rfind('/') + 1);
  const bool is_module = name.ends_with(".ko") || name.find(".ko.") != std::string_view::npos;
  if (name == kernel_name || name == "vmlinux" || name.starts_with("vmlinux-") || is_module ||
      (address >> 63 != 0 && name != "[vsyscall]")) {
    return PERFHOST_FILE_KERNEL;
  }
  return name.starts_with("perf-") && name.ends_with(".map") ? PERFHOST_FILE_JIT
                                                             : PERFHOST_FILE_UNKNOWN;
}

}  // namespace

Locations::Added Locations::at(std::uint64_t id) {
  if (const auto known = added_.find(id); known != added_.end()) return known->second;
  return added_.emplace(id, add(tables_.locations.at(id))).first->second;
}

Locations::Added Locations::add(std::string_view location) {
  functions_.clear();
  for_each_nested(location, Location::line, [&](std::string_view line) { add_function(line); });

  const Numbers<Location> numbers(location);
  const std::uint64_t address = numbers[Location::address];
  const auto file = file_at(numbers[Location::mapping_id], address);
  std::optional<std::uint64_t> offset;
  if (address != 0 && !file.has_offsets) {
    offset = address;
  } else if (address != 0 && address >= file.start) {
    offset = address - file.start + file.file_offset;
  }
  return {import_.location(functions_, file.id, offset),
          static_cast<std::uint32_t>(std::max<std::size_t>(functions_.size(), 1))};
}

void Locations::add_function(std::string_view line) {
  const Numbers<Line> numbers(line);
  if (numbers[Line::function_id] == 0) return;
  if (functions_.size() == most_inlined) {
    throw Error(fmt::format("a location has over {} inlined functions", most_inlined));
  }
  const auto message = tables_.functions.at(numbers[Line::function_id]);
  const Numbers<Function> function(message);
  auto name = tables_.string(function[Function::name]);
  if (name.empty()) name = tables_.string(function[Function::system_name]);
  const auto path = tables_.string(function[Function::filename]);
  budget_.spend(message.size() + name.size() + path.size());
  if (!name.empty()) functions_.push_back({name, path, numbers[Line::line]});
}

Locations::MappedFile Locations::file_at(std::uint64_t mapping_id, std::uint64_t address) {
  if (mapping_id == 0) return {};
  if (const auto known = files_.find(mapping_id); known != files_.end()) return known->second;

  const Numbers<Mapping> mapping(tables_.mappings.at(mapping_id));
  auto path = tables_.string(mapping[Mapping::filename]);
  if (path.size() > longest_path) {
    throw Error(fmt::format("the path of mapping {} has over {} bytes", mapping_id, longest_path));
  }
  if (path.empty() || path == "[unknown]") return files_[mapping_id];
  if (path.starts_with(kernel_name)) path = kernel_name;  // perf adds the name of a symbol.

  budget_.spend(path.size());
  const std::uint32_t kind = kind_of(path, address);
  const auto build_id = build_id_bytes(tables_.string(mapping[Mapping::build_id]));
  return files_[mapping_id] = {import_.file(path, build_id, kind), kind != PERFHOST_FILE_KERNEL,
                               mapping[Mapping::memory_start], mapping[Mapping::file_offset]};
}

}  // namespace perfhost::pprof

#include "support/samples/functions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/path_tails.hpp"
#include "support/printable.hpp"

namespace perfhost::samples {

std::string label_of_nameless(const Profile& profile, const Symbol& symbol) {
  auto file = profile.file(symbol.file).name;
  const bool has_brackets = file.starts_with('[');
  if (symbol.length == 0) return has_brackets ? std::string(file) : fmt::format("[{}]", file);
  if (has_brackets && file.ends_with(']')) file = file.substr(1, file.size() - 2);
  return fmt::format("[{}+{:#x}]", file, symbol.start);
}

std::uint32_t Functions::at(std::uint32_t location) {
  return by_location_.get(location, [&] {
    // Without unwinding rules there is a nameless function for each address. Those are one here.
    if (const auto symbol = profile_.symbol(profile_.location(location).symbol);
        symbol.unknown && symbol.length == 0)
      return add({.symbol = symbol.id}, location);
    const auto function = profile_.function(location);
    if (lines_ == Lines::apart) return at_line(function, location);
    const std::uint32_t id = by_function_.get(function.id, [&] { return add(function, location); });
    if (auto& own = all_[id]; holds_added_frames(own.file)) {
      const std::uint32_t line = profile_.source_line(location).line;
      if (line != 0 && (own.line == 0 || line < own.line)) own.line = line;
    }
    return id;
  });
}

std::uint32_t Functions::at_line(const SourceFunction& function, std::uint32_t location) {
  const auto [path, line] = profile_.source_line(location);
  const auto [entry, is_new] = by_line_.try_emplace({function.id, path, line});
  if (!is_new) return entry->second;
  auto& own = all_[entry->second = add(function, location)];
  if (line == 0) return entry->second;
  if (!own.source.empty() && own.name != profile_.symbol(function.symbol).name) {
    own.name.insert(own.name.size() - 1, fmt::format(":{}", line));  // It ends in its file already.
  } else {
    own.name += fmt::format(" ({}:{})", printable(tail_of(path, 1)), line);
  }
  return entry->second;
}

std::uint32_t Functions::add(const SourceFunction& function, std::uint32_t location) {
  const auto symbol = profile_.symbol(function.symbol);
  const bool in_kernel =
      symbol.mode == PERFHOST_MODE_KERNEL || symbol.mode == PERFHOST_MODE_GUEST_KERNEL;
  const auto id = static_cast<std::uint32_t>(all_.size());
  if (symbol.unknown && symbol.length == 0) {
    const auto [entry, is_new] = nameless_.try_emplace({symbol.file, in_kernel}, id);
    if (!is_new) return entry->second;
  }
  const auto file = profile_.file(symbol.file);
  auto name = symbol.unknown ? label_of_nameless(profile_, symbol) : std::string(function.name);
  all_.push_back({std::move(name), file, in_kernel, symbol.inlined, symbol.unknown,
                  symbol.marks_cut, location});
  if (holds_added_frames(file)) {
    const auto source = profile_.source_line(location);
    all_.back().source = source.path;
    all_.back().line = source.line;
  }
  return id;
}

void Functions::name_files(Threads threads) {
  boost::unordered_flat_map<std::string_view, std::vector<Function*>> by_name;
  for (auto& function : all_) {
    // What is only ever inlined comes from a header, and so is the same in each file.
    if (!function.unknown && !function.inlined) by_name[function.name].push_back(&function);
  }
  const auto is_in_program = [](const Function* each) {
    return each->file.kind == PERFHOST_FILE_PROGRAM;
  };
  for (const auto& [name, namesakes] : by_name) {
    const bool spares_programs =
        threads == Threads::shown || std::ranges::count_if(namesakes, is_in_program) == 1;
    for (auto* function : namesakes) {
      const auto count = [&](std::string_view File::* part) {
        return std::ranges::count(namesakes, function->file.*part,
                                  [&](const Function* each) { return each->file.*part; });
      };
      // Each process of a runtime has a file of its own for the same code.
      if (count(&File::path) == std::ssize(namesakes) || function->file.kind == PERFHOST_FILE_JIT)
        continue;
      if (function->file.kind == PERFHOST_FILE_UNKNOWN) continue;
      const bool has_own_name = count(&File::name) == count(&File::path);
      if (spares_programs && has_own_name && is_in_program(function)) continue;
      function->name +=
          fmt::format(" ({})", has_own_name ? function->file.name : function->file.path);
    }
  }
}

}  // namespace perfhost::samples

#include "engine/query/browsing/subject.hpp"

#include <fmt/format.h>

#include "engine/query/recording.hpp"

namespace perfhost::browsing {
namespace {

std::string name_of(const model::Symbol& symbol) {
  return symbol.is_unknown ? fmt::format("{:#x}", symbol.start) : std::string(symbol.name);
}

}  // namespace

Subject Subject::of_thread(query::Recording& recording, ThreadId thread, bool by_name) {
  const auto& found = recording.catalog().threads[thread];
  if (by_name) return {Kind::thread_name, found.name};
  return {Kind::thread, recording.catalog().latest_name(thread), "",
          static_cast<std::uint32_t>(found.tid)};
}

Subject Subject::of_file(query::Recording& recording, FileId file) {
  const auto& found = recording.catalog().files[file];
  return {Kind::file, found.name, found.path};
}

Subject Subject::of_function(query::Recording& recording, SymbolId symbol) {
  const auto& found = recording.names().symbol(symbol);
  const auto& file = recording.catalog().files[found.file];
  return {Kind::function, name_of(found), file.path, number_of(file, found.start)};
}

// Where an added function starts depends on the order in which they were met.
std::uint64_t Subject::number_of(const model::File& file, std::uint64_t start) {
  return file.is_added ? std::hash<std::string_view>()(file.binary->line_at(start).path) : start;
}

bool Subject::is_function(query::Recording& recording, SymbolId symbol) const {
  const auto& found = recording.names().symbol(symbol);
  const auto& file = recording.catalog().files[found.file];
  return number_of(file, found.start) == number && name_of(found) == name && file.path == path;
}

std::string Subject::describe() const {
  if (kind == Kind::thread) return fmt::format("thread {}:{}", static_cast<int>(number), name);
  return (kind == Kind::thread_name ? "command "
          : kind == Kind::file      ? "file "
                                    : "function ") +
         name;
}

void Subjects::set_function(query::Recording& recording, SymbolId symbol) {
  function = Subject::of_function(recording, symbol);
  file = Subject::of_file(recording, recording.names().symbol(symbol).file);
}

}  // namespace perfhost::browsing

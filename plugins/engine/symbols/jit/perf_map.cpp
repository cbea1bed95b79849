#include "engine/symbols/jit/perf_map.hpp"

#include "support/text_scanner.hpp"

namespace perfhost::symbols {

std::string perf_map_path(std::int32_t pid) { return "/tmp/perf-" + std::to_string(pid) + ".map"; }

bool is_anonymous(std::string_view path) {
  return path == "//anon" || path == "[heap]" || path.starts_with("[stack") ||
         path.starts_with("[anon:") || path.starts_with("/dev/zero") ||
         path.starts_with("/anon_hugepage") || path.starts_with("/SYSV");
}

bool may_hold_jit_code(const kernel::MappingRecord& mapping) {
  return is_anonymous(mapping.path) || (mapping.path.starts_with("/memfd:") &&
                                        mapping.build_id.empty() && mapping.inode.checksum() == 0);
}

void for_each_perf_map_line(
    std::string_view text,
    const std::function<void(std::uint64_t, std::uint32_t, std::string_view)>& visit) {
  for (kernel::TextScanner lines(text); !lines.done();) {
    kernel::TextScanner line(lines.line());
    const std::uint64_t start = line.number(16);
    const std::uint64_t size = line.number(16);
    const auto rest = line.rest();
    const auto name = rest.substr(0, rest.find_last_not_of(" \t\r") + 1);
    if (size != 0 && size <= UINT32_MAX && !name.empty())
      visit(start, static_cast<std::uint32_t>(size), name);
  }
}

std::string only_perf_map_lines(std::string_view text) {
  std::string kept;
  for (kernel::TextScanner lines(text); !lines.done();) {
    const auto line = lines.line();
    for_each_perf_map_line(line, [&](auto...) { kept.append(line).push_back('\n'); });
  }
  return kept;
}

PerfMap::PerfMap(std::function<Source()> locate)
    : content_([locate = std::move(locate)] { return load(locate()); }) {}

std::string PerfMap::problem() const {
  const auto& content = content_.get();
  if (!content.source.file.refusal.empty()) return content.source.file.refusal;
  return content.symbols.empty() ? "the JIT's list of names was not found" : "";
}

Search PerfMap::search() const {
  const auto& path = content_.get().source.file.path;
  if (path.empty()) return {};
  return problem().empty() ? Search{.used = {path}} : Search{.tried = {path}};
}

PerfMap::Content PerfMap::load(Source source) {
  Content content{std::move(source)};
  const auto text = content.source.file.read();
  const auto& first_line = content.source.first_line;
  if (!text.empty() && text.find(first_line) == std::string::npos) {
    content.source.file.refusal = "it has been written anew since the recording";
    return content;
  }
  for_each_perf_map_line(text, [&](std::uint64_t start, std::uint32_t size, std::string_view name) {
    content.symbols.push_back({start, content.names.keep(name).data(), size});
    content.pieces.add(start, size);
  });
  content.pieces.seal();
  return content;
}

std::optional<Function> PerfMap::function_at(std::uint64_t address) {
  const auto& content = content_.get();
  const auto last = content.pieces.find(address);
  if (!last) return std::nullopt;
  const auto& symbol = content.symbols[*last];
  if (content.source.was_written_meanwhile) {
    const auto& first = content.symbols[content.pieces.find(address, 0).value_or(*last)];
    if (std::string_view(first.name) != symbol.name) return std::nullopt;
  }
  return Function{symbol.start, symbol.size, {&symbol, 1}};
}

}  // namespace perfhost::symbols

#include "symbols/perf_map.hpp"

#include "kernel/text_scanner.hpp"

namespace perfhost::symbols {

std::string perf_map_path(std::int32_t pid) { return "/tmp/perf-" + std::to_string(pid) + ".map"; }

bool is_anonymous(std::string_view path) {
  return path == "//anon" || path == "[heap]" || path.starts_with("[stack") ||
         path.starts_with("[anon:") || path.starts_with("/dev/zero") ||
         path.starts_with("/anon_hugepage") || path.starts_with("/SYSV");
}

PerfMap::PerfMap(JitFile file)
    : file_(std::move(file)), content_([this] { return parse(file_.read()); }) {}

std::string PerfMap::problem() const {
  if (!file_.refusal.empty()) return file_.refusal;
  return content_.get().symbols.empty() ? "the JIT's list of names was not found" : "";
}

Search PerfMap::search() const {
  if (file_.path.empty()) return {};
  return problem().empty() ? Search{.used = {file_.path}} : Search{.tried = {file_.path}};
}

PerfMap::Content PerfMap::parse(std::string_view text) {
  Content content;
  for (kernel::TextScanner lines(text); !lines.done();) {
    kernel::TextScanner line(lines.line());
    const std::uint64_t start = line.number(16);
    const std::uint64_t size = line.number(16);
    const auto rest = line.rest();
    const auto name = rest.substr(0, rest.find_last_not_of(" \r") + 1);
    if (size == 0 || size > UINT32_MAX || name.empty()) continue;
    content.symbols.push_back(
        {start, content.names.keep(name).data(), static_cast<std::uint32_t>(size)});
    content.pieces.add(start, size);
  }
  content.pieces.seal();
  return content;
}

std::optional<Function> PerfMap::function_at(std::uint64_t address) {
  const auto& content = content_.get();
  const auto number = content.pieces.find(address);
  if (!number) return std::nullopt;
  const auto& symbol = content.symbols[*number];
  return Function{symbol.start, symbol.size, {&symbol, 1}};
}

}  // namespace perfhost::symbols

#include "engine/symbols/jit/perf_map.hpp"

#include "support/text_scanner.hpp"

namespace perfhost::symbols {

bool is_anonymous(std::string_view path) {
  return path == "//anon" || path == "[heap]" || path.starts_with("[stack") ||
         path.starts_with("[anon:") || path.starts_with("/dev/zero") ||
         path.starts_with("/anon_hugepage") || path.starts_with("/SYSV");
}

bool may_hold_jit_code(const kernel::MappingRecord& mapping) {
  return is_anonymous(mapping.path) || (mapping.path.starts_with("/memfd:") &&
                                        mapping.build_id.empty() && mapping.inode.checksum() == 0);
}

std::string only_perf_map_lines(std::string_view text) {
  std::string kept;
  for (TextScanner lines(text); !lines.done();) {
    const auto line = lines.line();
    for_each_perf_map_line(line, [&](auto...) { kept.append(line).push_back('\n'); });
  }
  return kept;
}

}  // namespace perfhost::symbols

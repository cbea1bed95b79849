// The jitdump format.
#pragma once

#include <optional>
#include <vector>

#include "engine/symbols/binary.hpp"

namespace perfhost::symbols {

struct JitLine {
  std::uint64_t offset;
  SourceLine source;
};

// The addresses in these tables take them to follow the code, at the next multiple of eight.
struct JitUnwinding {
  std::string_view frames;  // An .eh_frame section.
  std::string_view index;   // Its .eh_frame_hdr.
  bool is_mapped = false;   // Whether the process has left room for them there.
};

struct JitCode {
  std::uint64_t index;  // The JIT's own number for it.
  std::string_view name;
  std::uint32_t size;
  std::string_view bytes;
  std::vector<JitLine> lines;  // By offset.
  JitUnwinding unwinding;
};

// Code was loaded, or moved.
struct JitPlacement {
  std::uint64_t time;
  std::uint64_t start;
  std::uint64_t index;
  std::optional<std::size_t> loaded;  // Which of the codes. Nothing for a move.
};

struct JitRecords {
  std::uint32_t machine = 0;  // As in ELF.
  std::uint32_t pid = 0;      // In the JIT's own namespace.
  std::uint64_t time = 0;     // When it was opened, by a clock that JITs do not agree on.
  bool times_are_cycles = false;
  bool is_torn = false;  // It ends inside a record.
  std::vector<JitCode> codes;
  std::vector<JitPlacement> placements;  // In time order.
};

bool is_jit_dump(std::string_view path);

// Reads either byte order, as far as the file is whole. The result points into `bytes`.
std::optional<JitRecords> read_jit_records(std::string_view bytes, std::string_view path);

}  // namespace perfhost::symbols

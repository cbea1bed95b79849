#pragma once

#include "symbols/locator.hpp"

namespace perfhost::symbols {

// A perf map or a jitdump file. Anyone can leave one in /tmp, so root takes it only from itself,
// the user who ran sudo, or the user of its process.
struct JitFile {
  std::string path;  // Empty if it is another machine's.
  std::string refusal;

  static JitFile locate(const RecordedFile& recorded, const Origin& origin);
  static JitFile at(std::string path, const RecordedFile& recorded, const kernel::Machine& machine);

  // Empty if it is refused, missing, or over 1 GiB.
  std::string read() const;
};

}  // namespace perfhost::symbols

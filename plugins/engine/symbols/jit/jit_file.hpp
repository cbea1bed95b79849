#pragma once

#include "engine/symbols/elf/locator.hpp"

namespace perfhost::symbols {

constexpr std::uint64_t largest_jit_file = 1 << 30;
constexpr std::string_view too_large_for_jit_file = "it is over the limit of 1 GiB";
constexpr std::string_view older_than_process = "it is older than the process";

// When a process ran, as far as its recording tells. Each bound errs on the wide side.
struct Lifetime {
  kernel::Date start = 0;
  kernel::Date end_of_recording = INT64_MAX;
  bool may_outlive_recording = true;
};

// A perf map or a jitdump file, which nothing but a pid ties to its process. It is refused if its
// date shows that it is another's. Anyone can leave one in /tmp, so root also takes it only from
// itself, the user who ran sudo, or the user of its process.
struct JitFile {
  std::string path;  // Empty if it is another machine's.
  std::string refusal;

  static JitFile locate(const RecordedFile& recorded, const Lifetime& lifetime,
                        const Origin& origin);
  // Checks its owner alone.
  static JitFile at(std::string path, const RecordedFile& recorded, const kernel::Machine& machine);

  // Empty if it is refused or missing.
  std::string read() const;
  kernel::Date modified() const;  // 0 if it is missing.
};

}  // namespace perfhost::symbols

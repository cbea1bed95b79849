#pragma once

#include <perfhost/unwinder.h>

#include <mutex>

#include "engine/base/lazy.hpp"
#include "engine/model/catalog.hpp"
#include "engine/symbols/elf/elf_file.hpp"
#include "engine/symbols/origin.hpp"

namespace perfhost::unwind {

// A mapped file as unwinder plugins see it. Nothing is opened until one asks.
class OfferedFile {
 public:
  static bool may_offer(const model::File& file);

  OfferedFile(const model::File& file, std::int32_t pid, const symbols::Origin& origin);

  const perfhost_code_file* get() const { return &flat_; }

 private:
  std::string_view image();
  bool find_symbol(std::string_view name, std::uint64_t& offset, std::uint64_t& length);

  const model::File& file_;
  perfhost_code_file flat_;
  std::mutex mutex_;  // For libelf.
  Lazy<std::optional<symbols::ElfFile>> runtime_;
  Lazy<kernel::FileDescriptor> growing_;
};

}  // namespace perfhost::unwind

#pragma once

#include <perfhost/unwinder.h>

#include <functional>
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

  using Note = std::function<void(std::string_view)>;
  OfferedFile(const model::File& file, std::int32_t pid, const symbols::Origin& origin, Note note);

  const perfhost_code_file* get() const { return &flat_; }
  std::string_view image();

 private:
  enum class Tables : bool { dynamic, all };

  template <Tables Which>
  static int find(void* self, const char* name, std::uint64_t* offset, std::uint64_t* length);
  std::optional<GElf_Sym> find_symbol(std::string_view name, Tables tables);
  bool read_image(std::uint64_t offset, std::span<char> buffer);

  const model::File& file_;
  Note note_;
  perfhost_code_file flat_;
  std::mutex mutex_;  // For libelf.
  Lazy<std::optional<symbols::ElfFile>> runtime_;
  Lazy<kernel::FileDescriptor> growing_;
};

}  // namespace perfhost::unwind

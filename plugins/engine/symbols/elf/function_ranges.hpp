#pragma once

#include "engine/symbols/elf/loaded_image.hpp"

namespace perfhost::symbols {

struct CodeRange {
  std::uint64_t start = 0;
  std::uint64_t length = 0;
};

// Where functions start and end, by the entries of `.eh_frame`. Any thread may ask.
class FunctionRanges {
 public:
  // The image must outlive this. The section may be empty, and is needed only if the linker left no
  // index of it, as in a static program.
  FunctionRanges(const LoadedImage& image, Region section);

  std::optional<CodeRange> at(std::uint64_t address) const;

 private:
  bool use_index(Region header);
  void make_index();
  std::optional<std::uint64_t> entry_before(std::uint64_t address) const;
  std::optional<CodeRange> range_of(std::uint64_t entry) const;

  const LoadedImage& image_;
  Region frames_;
  // Either of these has the start of each function, in order, and the place of its entry.
  std::string_view index_;  // In the file. Both count from `index_base_`.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> own_index_;
  std::uint64_t index_base_ = 0;
};

}  // namespace perfhost::symbols

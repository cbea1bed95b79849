#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <perfhost/profile.hpp>

#include "support/ids.hpp"

namespace perfhost::samples {

// A function of the source, inlined or not. All of a file's nameless code whose functions are
// not known is one.
struct Function {
  std::string name;  // No other in its file has it. For nameless code, it is in brackets.
  File file;
  bool in_kernel;
  bool inlined;  // Wherever it was met.
  bool unknown;
  bool marks_cut;
  std::uint32_t location;  // The first that was asked for.

  // Of a function that an unwinder added: its source file, and the lowest line that was asked for.
  std::string_view source;
  std::uint32_t line = 0;
};

// Whether its functions are those of a script or a JVM, and have no machine code.
inline bool holds_added_frames(const File& file) {
  return file.kind == PERFHOST_FILE_JIT && file.path.starts_with('[');
}

// Whether it is a whole function, although it has no name.
inline bool is_nameless_function(const Symbol& symbol) {
  return symbol.unknown && symbol.length != 0;
}

// Such as "[gzip+0x4a10]", or "[gzip]" if it is not known where the function starts.
std::string label_of_nameless(const Profile& profile, const Symbol& symbol);

inline bool is_inlined(const Profile& profile, std::uint32_t location) {
  return profile.symbol(profile.location(location).symbol).inlined;
}

// Gives the functions of a recording dense ids, in the order in which they are asked for. Names are
// final only once the recording has been read.
class Functions {
 public:
  // Lines that are apart count as functions, with names such as "handle (service.py:12)".
  enum class Lines : std::uint8_t { merged, apart };
  explicit Functions(const Profile& profile, Lines lines = Lines::merged)
      : profile_(profile), lines_(lines) {}

  std::uint32_t at(std::uint32_t location);

  // For a format whose readers go by names alone: adds their files to namesakes in several files.
  // A program's function keeps its name, unless it is another program's too and no thread tells.
  enum class Threads : std::uint8_t { shown, merged };
  void name_files(Threads threads);

  const Function& operator[](std::uint32_t id) const { return all_[id]; }
  const std::vector<Function>& all() const { return all_; }

 private:
  std::uint32_t add(const SourceFunction& function, std::uint32_t location);
  std::uint32_t at_line(const SourceFunction& function, std::uint32_t location);

  Profile profile_;
  Lines lines_;
  std::map<std::tuple<std::uint32_t, std::string_view, std::uint32_t>, std::uint32_t> by_line_;
  std::vector<Function> all_;
  Memo by_location_;
  Memo by_function_;
  boost::unordered_flat_map<std::pair<std::uint32_t, bool>, std::uint32_t> nameless_;  // By file.
};

}  // namespace perfhost::samples

// Keys on the source that the running code came from.
#include <fmt/core.h>

#include <perfhost/sort_key.hpp>

namespace {

std::string_view file_name(const perfhost::SourceLine& source) {
  return source.path.substr(source.path.rfind('/') + 1);
}

class LineKey {
 public:
  explicit LineKey(const perfhost::Profile& profile) : profile_(profile) {}

  std::uint64_t value(const perfhost::Location& location) { return lines_.value(text(location)); }
  perfhost::KeyText describe(std::uint64_t value) const { return {lines_.text(value), {}}; }

 private:
  // Without a line, the nearest thing to one.
  std::string text(const perfhost::Location& location) const {
    if (const auto source = profile_.source_line(location.id); !source.path.empty()) {
      return fmt::format("{}:{}", file_name(source), source.line);
    }
    const auto symbol = profile_.symbol(location.symbol);
    if (symbol.unknown || symbol.inlined) {
      return fmt::format("{}[{:x}]", profile_.file(location.file).name, location.address);
    }
    return fmt::format("{}+{}", symbol.name, location.address - symbol.start);
  }

  perfhost::Profile profile_;
  perfhost::StringValues lines_;
};

}  // namespace

PERFHOST_PLUGIN(perfhost::sort_key<LineKey>("srcline", "Source:Line", "The source file and line"),
                perfhost::sort_key<file_name>("srcfile", "Source File", "The source file"))

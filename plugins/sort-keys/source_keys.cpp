// Keys on the source that the running code came from.
#include "code_text.hpp"

namespace {

class SourceKey {
 public:
  SourceKey(const perfhost::Profile& profile, const perfhost::Host& host) : text_(profile, host) {}
  perfhost::KeyText describe(std::uint64_t value) const { return {values_.text(value), {}}; }

 protected:
  perfhost::keys::SourceText text_;
  perfhost::StringValues values_;
};

struct LineKey : SourceKey {
  using SourceKey::SourceKey;
  std::uint64_t value(const perfhost::Location& location) {
    return values_.value(text_.line(location));
  }
};

struct FileKey : SourceKey {
  using SourceKey::SourceKey;
  std::uint64_t value(const perfhost::SourceLine& source) {
    return values_.value(text_.file(source));
  }
};

}  // namespace

PERFHOST_PLUGIN(perfhost::option(PERFHOST_SORT_KEY_1, "full-source-path", "",
                                 "Show source files with their folders"),
                perfhost::sort_key<LineKey>("srcline", "Source:Line", "The source file and line"),
                perfhost::sort_key<FileKey>("srcfile", "Source File", "The source file"))

// Keys on the source that the running code came from.
#include <mutex>

#include "code_text.hpp"

namespace {

class SourceKey {
 public:
  SourceKey(const perfhost::Profile& profile, const perfhost::Host& host) : text_(profile, host) {}
  perfhost::KeyText describe(std::uint64_t value) const { return {values_.text(value), {}}; }

 protected:
  std::uint64_t number(std::string_view text) {
    const std::scoped_lock lock(mutex_);
    return values_.value(text);
  }

  perfhost::keys::SourceText text_;

 private:
  std::mutex mutex_;
  perfhost::StringValues values_;
};

struct LineKey : SourceKey {
  using SourceKey::SourceKey;
  std::uint64_t value(const perfhost::Location& location) { return number(text_.line(location)); }
};

struct FileKey : SourceKey {
  using SourceKey::SourceKey;
  std::uint64_t value(const perfhost::SourceLine& source) { return number(text_.file(source)); }
};

std::string_view function_file(const perfhost::Location& location,
                               const perfhost::Profile& profile) {
  return profile.declaration(location.id).path;
}

// Unlike the other keys here, it needs no debug information.
struct ScriptKey : SourceKey {
  ScriptKey(const perfhost::Profile& profile, const perfhost::Host& host)
      : SourceKey(profile, host), profile_(profile), none_(number("")) {}

  std::uint64_t value(const perfhost::Location& location) {
    // Only a frame that is known by its name alone has no address.
    const bool is_added =
        location.address == 0 && profile_.file(location.file).kind == PERFHOST_FILE_JIT;
    return is_added ? number(profile_.source_line(location.id).path) : none_;
  }

 private:
  perfhost::Profile profile_;
  std::uint64_t none_;
};

}  // namespace

PERFHOST_PLUGIN(
    perfhost::option(PERFHOST_SORT_KEY_1, "full-source-path", "",
                     "Show source files with their folders"),
    concurrent(perfhost::sort_key<LineKey>("srcline", "Source:Line", "The source file and line")),
    concurrent(perfhost::sort_key<FileKey>("srcfile", "Source File", "The source file")),
    concurrent(perfhost::sort_key<ScriptKey>(
        "script", "Script", "The path of the source file of a Python, Java or Node function")),
    perfhost::sort_key<function_file>("function_file", "Function File",
                                      "The path of the source file that defines the function"))

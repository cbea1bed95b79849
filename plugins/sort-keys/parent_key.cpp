// The innermost function on the stack whose name matches --parent.
#include <regex.h>

#include <array>
#include <memory>
#include <optional>
#include <perfhost/sort_key.hpp>

namespace {

class Pattern {
 public:
  explicit Pattern(std::string_view text) {
    if (const int error =
            regcomp(&compiled_, std::string(text).c_str(), REG_EXTENDED | REG_NOSUB)) {
      std::array<char, 256> cause{};
      regerror(error, &compiled_, cause.data(), cause.size());
      throw perfhost::UsageError("'" + std::string(text) + "': " + cause.data());
    }
  }
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern() { regfree(&compiled_); }

  bool is_in(std::string_view name) const {
    return regexec(&compiled_, std::string(name).c_str(), 0, nullptr, 0) == 0;
  }

 private:
  regex_t compiled_{};
};

class ParentKey {
 public:
  ParentKey(const perfhost::Profile& /*profile*/, const perfhost::Host& host) {
    const auto setting = host.option("parent", "sort.parent")
                             .value_or(perfhost::Setting{.value = "^sys_|^do_page_fault"});
    pattern_ = setting.parse([](std::string_view text) { return std::make_unique<Pattern>(text); });
    names_.value("[other]");  // `report -x` relies on this being 0.
  }

  std::uint64_t value(const perfhost::Stack& stack) {
    for (const auto& frame : stack) {
      const auto [match, is_new] = matches_.try_emplace(frame.symbol.id, 0);
      if (is_new && !frame.symbol.unknown && pattern_->is_in(frame.name))
        match->second = names_.value(frame.name);
      if (match->second != 0) return match->second;
    }
    return 0;
  }

  perfhost::KeyText describe(std::uint64_t value) const { return {names_.text(value), {}}; }

 private:
  std::unique_ptr<Pattern> pattern_;
  perfhost::StringValues names_;
  std::unordered_map<std::uint32_t, std::uint64_t> matches_;  // By symbol.
};

}  // namespace

PERFHOST_PLUGIN(perfhost::option(PERFHOST_SORT_KEY_1, "parent,p", "REGEX",
                                 "Add the innermost function on the stack that matches"),
                perfhost::sort_key<ParentKey>("parent", "Parent symbol",
                                              "The innermost caller that matches --parent"))

// How keys show a function and a source line.
#pragma once

#include <fmt/compile.h>
#include <fmt/format.h>

#include <perfhost/options.hpp>
#include <perfhost/sort_key.hpp>

namespace perfhost::keys {

// With its privilege level in front, for people.
inline KeyText with_mode(std::uint32_t mode, std::string text) {
  constexpr std::string_view letters = "Hk.Hgu";  // By PERFHOST_MODE.
  std::string label;
  label.reserve(text.size() + 4);
  label.append({'[', mode < letters.size() ? letters[mode] : '?', ']', ' '}).append(text);
  return {std::move(text), std::move(label)};
}

inline KeyText describe_symbol(const Symbol& symbol) {
  auto name = symbol.unknown ? fmt::format(FMT_COMPILE("{:#018x}"), symbol.start)
                             : std::string(symbol.name);
  if (symbol.inlined) name += " (inlined)";
  return with_mode(symbol.mode, std::move(name));
}

class SourceText {
 public:
  SourceText(const Profile& profile, const Host& host)
      : profile_(profile), with_folders_(host.flag("full-source-path", "sort.full-source-path")) {}

  std::string_view file(const SourceLine& source) const {
    return with_folders_ ? source.path : source.path.substr(source.path.rfind('/') + 1);
  }

  // Without a line, the nearest thing to one.
  std::string line(const Location& location) const {
    if (const auto source = profile_.source_line(location.id); !source.path.empty()) {
      return fmt::format("{}:{}", file(source), source.line);
    }
    const auto symbol = profile_.symbol(location.symbol);
    if (symbol.unknown || symbol.inlined) {
      return fmt::format("{}[{:x}]", profile_.file(location.file).name, location.address);
    }
    return fmt::format("{}+{}", symbol.name, location.address - symbol.start);
  }

 private:
  Profile profile_;
  bool with_folders_;
};

}  // namespace perfhost::keys

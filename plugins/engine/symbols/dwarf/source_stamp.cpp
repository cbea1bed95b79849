#include "engine/symbols/dwarf/source_stamp.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <string>

#include "perf/clocks.hpp"

// From libiberty, which Debian installs without this header.
extern "C" void* md5_buffer(const char* bytes, std::size_t size, void* digest);

namespace perfhost::symbols {
namespace {

bool has_md5(std::string_view text, std::string_view md5) {
  alignas(std::uint32_t) char digest[16];  // NOLINT(*-avoid-c-arrays)
  md5_buffer(text.data(), text.size(), digest);
  return md5 == std::string_view(digest, sizeof(digest));
}

// A checkout may end its lines as Windows does.
bool matches_checksum(std::string_view text, std::string_view md5) {
  if (has_md5(text, md5)) return true;
  std::string plain(text);
  return std::erase(plain, '\r') != 0 && has_md5(plain, md5);
}

bool is_in_identifier(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

bool looks_like_macro(std::string_view word) {
  return word.size() > 1 && word.front() >= 'A' &&
         std::ranges::none_of(word, [](char letter) { return letter >= 'a'; });
}

constexpr std::string_view any_macro = "#";

using LinesByName = std::map<std::string_view, std::set<std::int64_t>>;

LinesByName lines_of_names(const SourceStamp& stamp, std::string_view text) {
  LinesByName lines;
  for (const auto& function : stamp.functions) lines[function.name];
  const auto starts = find_line_starts(text);
  for (auto next = text.begin(); next != text.end();) {
    const auto word = std::find_if(next, text.end(), is_in_identifier);
    next = std::find_if_not(word, text.end(), is_in_identifier);
    for (const auto name :
         {std::string_view(word, next), looks_like_macro({word, next}) ? any_macro : ""}) {
      if (name.empty() || (name != any_macro && !lines.contains(name))) continue;
      lines[name].insert(std::ranges::upper_bound(starts, word - text.begin()) - starts.begin());
    }
  }
  return lines;
}

// A function that a macro defines need not be named on its line. But once lines are added or
// removed, every function below them is named the same distance away.
bool have_functions_moved(const SourceStamp& stamp, std::string_view text) {
  auto lines = lines_of_names(stamp, text);
  std::map<std::uint32_t, std::string_view> names;  // By line.
  for (const auto& [name, line] : stamp.functions) {
    if (!lines[name].empty()) names.emplace(line, name);
  }
  const auto is_named_at = [&](const auto& function, std::int64_t shift) {
    return lines[function.second].contains(function.first + shift);
  };
  const auto last_in_place = std::find_if(names.rbegin(), names.rend(),
                                          [&](const auto& each) { return is_named_at(each, 0); });
  std::vector<std::pair<std::uint32_t, std::string_view>> moved(last_in_place.base(), names.end());
  std::erase_if(moved, [&](const auto& each) { return lines[any_macro].contains(each.first); });
  // One alone proves nothing, unless no macro can have named it.
  if (moved.empty() || (moved.size() == 1 && moved.front().second != "main")) return false;
  return std::ranges::any_of(lines[moved.front().second], [&](std::int64_t line) {
    return std::ranges::all_of(
        moved, [&](const auto& each) { return is_named_at(each, line - moved.front().first); });
  });
}

}  // namespace

std::vector<std::uint32_t> find_line_starts(std::string_view text) {
  std::vector<std::uint32_t> starts = {text.starts_with("\uFEFF") ? 3U : 0U};
  for (std::uint32_t next = starts.front() + 1; next <= text.size(); ++next) {
    // Compilers also end a line at a lone carriage return.
    const char byte = text[next - 1];
    if (next == text.size() || byte == '\n' || (byte == '\r' && text[next] != '\n')) {
      starts.push_back(next);
    }
  }
  return starts;
}

std::string_view doubt_about_source(const SourceStamp& stamp, std::string_view text,
                                    std::optional<timespec> changed) {
  constexpr std::string_view differs = "has changed since the program was built";
  if (!stamp.md5.empty()) return matches_checksum(text, stamp.md5) ? "" : differs;
  if (have_functions_moved(stamp, text)) return differs;
  if (changed && stamp.built != 0 && kernel::date_of(*changed) > stamp.built) {
    return "is newer than the program, and may have changed";
  }
  return {};
}

}  // namespace perfhost::symbols

#include "engine/symbols/code/source_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "os/file_descriptor.hpp"

namespace perfhost::annotation {
namespace {

constexpr std::size_t tab_width = 8;
constexpr off_t largest_file = 256 << 20;
constexpr std::size_t longest_line = 1000;

// The length of the character that the bytes start with. 0 for a control, or for invalid UTF-8.
std::size_t length_of_character(std::string_view bytes) {
  const auto first = static_cast<unsigned char>(bytes.front());
  if (first < 0x80) return first >= ' ' && first != 0x7f ? 1 : 0;
  const std::size_t length = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
  if (first < 0xc2 || first > 0xf4 || bytes.size() < length) return 0;
  std::uint32_t code = first & (0x7fU >> length);
  for (const char byte : bytes.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3fU);
  }
  const std::uint32_t lowest = length == 2 ? 0xa0 : length == 3 ? 0x800 : 0x10000;
  return code >= lowest && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

// A library without its sources can lack hundreds.
std::vector<std::string> first_few(std::vector<std::string> messages,
                                   fmt::format_string<std::size_t> rest) {
  constexpr std::size_t most_named = 10;
  if (messages.size() <= most_named) return messages;
  messages[most_named] = fmt::format(rest, messages.size() - most_named);
  messages.resize(most_named + 1);
  return messages;
}

}  // namespace

std::string printable(std::string_view bytes) {
  std::string text;
  for (std::size_t column = 0; !bytes.empty(); ++column) {
    const std::size_t length = length_of_character(bytes);
    if (bytes.front() == '\t') {
      const std::size_t blanks = tab_width - column % tab_width;
      text.append(blanks, ' ');
      column += blanks - 1;
    } else {
      text += length != 0 ? bytes.substr(0, length) : "\uFFFD";
    }
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

SourceFile::SourceFile(std::string_view path, std::vector<std::string> copies,
                       symbols::SourceStamp stamp)
    : path_(printable(std::filesystem::path(path).lexically_normal().native())),
      candidates_(std::move(copies)),
      stamp_(std::move(stamp)) {
  candidates_.emplace_back(path);
}

void SourceFile::read() {
  was_read_ = true;
  for (const auto& candidate : candidates_) {
    const auto file = kernel::open_regular_file(candidate);
    if (!file || file.status().st_size > largest_file) continue;
    std::string text(static_cast<std::size_t>(file.status().st_size), '\0');
    text.resize(file.read(text));
    const bool is_copy = &candidate != &candidates_.back();
    const auto doubt = symbols::doubt_about_source(
        stamp_, text, is_copy ? std::nullopt : std::optional(file.status().st_mtim));
    if (doubt.empty()) {
      line_starts_ = symbols::find_line_starts(text);
      text_ = std::move(text);
      return;
    }
    if (refusal_.empty())
      refusal_ = printable(fmt::format("{} {}, so its text is not shown", candidate, doubt));
  }
}

std::optional<std::string> SourceFile::line(std::uint32_t number) {
  if (!was_read_) read();
  if (number == 0 || number >= line_starts_.size()) return std::nullopt;
  auto bytes = std::string_view(text_).substr(line_starts_[number - 1],
                                              line_starts_[number] - line_starts_[number - 1]);
  bytes = bytes.substr(0, bytes.find_last_not_of(" \t\f\r\n") + 1);
  return printable(bytes.substr(0, longest_line)) + (bytes.size() > longest_line ? "..." : "");
}

std::vector<std::string> SourceFiles::copies_of(const std::string& path) const {
  std::vector<std::string> candidates;
  const auto under = [](const std::string& folder, std::string_view rest) {
    return fmt::format("{}{}{}", folder, rest.starts_with('/') ? "" : "/", rest);
  };
  if (!search_.prefix.empty()) {
    std::size_t start = 0;
    for (std::uint32_t count = 0; count < search_.prefix_strip; ++count) {
      if (const auto next = path.find('/', start + 1); next != std::string::npos) start = next;
    }
    candidates.push_back(under(search_.prefix, std::string_view(path).substr(start)));
  }
  if (!search_.root.empty()) candidates.push_back(under(search_.root, path));
  return candidates;
}

SourceFile& SourceFiles::file(std::string_view path, const symbols::SourceStamp* stamp) {
  auto*& known = by_pointers_[{path.data(), stamp}];
  if (known != nullptr) return *known;
  const auto tidy = std::filesystem::path(path).lexically_normal().string();
  auto own = stamp != nullptr ? *stamp : symbols::SourceStamp();
  const auto [entry, is_new] = files_.try_emplace({tidy, own.md5, own.built}, path,
                                                  copies_of(std::string(path)), std::move(own));
  known = &entry->second;
  if (is_new) in_order_met_.push_back(known);
  return *known;
}

std::vector<std::string> SourceFiles::missing() const {
  std::vector<std::string> messages;
  for (const auto* file : in_order_met_) {
    if (!file->is_missing() || !file->refusal().empty()) continue;
    messages.push_back(printable(fmt::format("no source for {}: looked for {}", file->name(),
                                             fmt::join(file->candidates(), ", "))));
  }
  return first_few(std::move(messages), "no source for {} more");
}

std::vector<std::string> SourceFiles::refusals() const {
  std::vector<std::string> messages;
  for (const auto* file : in_order_met_) {
    if (auto refusal = file->refusal(); !refusal.empty()) messages.push_back(std::move(refusal));
  }
  return first_few(std::move(messages), "nor is the text of {} more files");
}

}  // namespace perfhost::annotation

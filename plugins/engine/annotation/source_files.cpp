#include "annotation/source_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "kernel/file_descriptor.hpp"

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

SourceFile::SourceFile(std::string_view path, std::vector<std::string> candidates)
    : path_(printable(path)), candidates_(std::move(candidates)) {}

void SourceFile::read() {
  was_read_ = true;
  for (const auto& candidate : candidates_) {
    const auto file = kernel::open_regular_file(candidate);
    if (!file || file.status().st_size > largest_file) continue;
    text_.resize(static_cast<std::size_t>(file.status().st_size));
    text_.resize(file.read(text_));
    line_starts_.push_back(text_.starts_with("\uFEFF") ? 3 : 0);
    for (std::uint32_t next = 1; next <= text_.size(); ++next) {
      // Compilers also end a line at a lone carriage return.
      const char byte = text_[next - 1];
      if (byte == '\n' || (byte == '\r' && text_[next] != '\n') || next == text_.size()) {
        line_starts_.push_back(next);
      }
    }
    return;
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

std::vector<std::string> SourceFiles::candidates_for(const std::string& path) const {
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
  candidates.push_back(path);
  return candidates;
}

SourceFile& SourceFiles::file(std::string_view path) {
  auto*& known = by_strings_[path.data()];
  if (known != nullptr) return *known;
  const std::filesystem::path whole(path);
  const auto tidy = whole.lexically_normal().string();
  const auto [entry, is_new] = files_.try_emplace(tidy, tidy, candidates_for(whole));
  known = &entry->second;
  if (is_new) in_order_met_.push_back(known);
  return *known;
}

std::vector<std::string> SourceFiles::missing() const {
  // A library without its sources can lack hundreds.
  constexpr std::size_t most_named = 10;
  std::vector<std::string> messages;
  std::size_t count = 0;
  for (const auto* file : in_order_met_) {
    if (!file->is_missing() || ++count > most_named) continue;
    messages.push_back(printable(fmt::format("no source for {}: looked for {}", file->name(),
                                             fmt::join(file->candidates(), ", "))));
  }
  if (count > most_named)
    messages.push_back(fmt::format("no source for {} more", count - most_named));
  return messages;
}

}  // namespace perfhost::annotation

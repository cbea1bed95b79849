// The parts of a line of folded stacks: "outer;inner COUNT".
#pragma once

#include <optional>
#include <perfhost/importer.hpp>
#include <string_view>

#include "support/saved_text.hpp"

namespace perfhost::folded {

struct StackLine {
  std::string_view stack;     // Empty for samples that have no frames.
  std::string_view whole;     // The digits of the count.
  std::string_view fraction;  // Its point and the digits after that, if it has any.
};

struct Frame {
  ImportedFunction function;
  bool in_kernel = false;
};

std::string_view trimmed(std::string_view text);
bool is_number(std::string_view text);

// Nothing if the line does not end in a count.
std::optional<StackLine> split_line(std::string_view line);

Frame parse_frame(std::string_view text);

// Visits each line that is neither blank nor a comment.
void for_each_line(std::string_view text, auto visit) {
  for_each_saved_line(text, [&](std::string_view line) {
    if (line = trimmed(line); !line.empty() && !line.starts_with('#')) visit(line);
  });
}

// From the outermost.
void for_each_frame(std::string_view stack, auto visit) {
  for (TextScanner frames(stack); !frames.done();) {
    if (const auto frame = trimmed(frames.until(';')); !frame.empty()) visit(frame);
  }
}

}  // namespace perfhost::folded

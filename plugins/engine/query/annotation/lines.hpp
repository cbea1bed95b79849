// The ways to list a function, as lines that any display can draw.
#pragma once

#include "engine/query/annotation/annotated_function.hpp"

namespace perfhost::annotation {

// It refers to the function that it was made from.
struct Line {
  enum class Kind { instruction, source, function_heading };

  Kind kind = Kind::source;
  SourcePlace place;
  std::optional<std::string> text;  // Nothing for source that is missing, or for an instruction.
  Costs costs;                      // Empty unless the line stands for code.
  const AnnotatedInstruction* instruction = nullptr;
};

// Such as "call   1160 <leaf>".
std::string instruction_text(const AnnotatedInstruction& instruction);

// Each instruction, after its source line if that has changed.
std::vector<Line> interleaved_lines(const AnnotatedFunction& function, bool with_source);

// The function's own source, with inlined code charged to the line that called it. Code without a
// line comes last.
std::vector<Line> source_lines(const AnnotatedFunction& function);

// The source lines that have samples, the most costly first. They have no text.
std::vector<Line> hottest_lines(const AnnotatedFunction& function, PercentType type,
                                SourcePlace AnnotatedInstruction::* place);

}  // namespace perfhost::annotation

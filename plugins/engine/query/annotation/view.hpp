#pragma once

#include "engine/query/annotation/lines.hpp"

namespace perfhost {

// What the user asked to see of each function.
struct AnnotationView {
  annotation::PercentType percent_type;
  bool compact = false;  // --stdio2
  bool by_line = false;
  bool summary = false;
  bool source = true;
  bool samples = false;
  bool period = false;
  bool raw_bytes = false;
  bool full_paths = false;
  bool colour = false;

  // For the compact layout.
  bool offsets = true;
  bool line_numbers = false;
  bool jump_counts = false;
  unsigned offset_level = 1;

  // The same, as far as it can show that function.
  AnnotationView fitted_to(const annotation::AnnotatedFunction& function) const {
    auto view = *this;
    view.by_line |= !function.has_code;
    return view;
  }

  std::vector<annotation::Line> hottest_lines(const annotation::AnnotatedFunction& function) const {
    using annotation::AnnotatedInstruction;
    return annotation::hottest_lines(
        function, percent_type,
        by_line ? &AnnotatedInstruction::outer_place : &AnnotatedInstruction::place);
  }
};

}  // namespace perfhost

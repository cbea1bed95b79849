#pragma once

#include "engine/query/annotation/view.hpp"
#include "frontend/terminal/styled_text.hpp"

namespace perfhost::terminal {

// Lays an annotated function out in lines. Both arguments must outlive it.
class ListingLines {
 public:
  // The lines of a jump and of its target.
  struct Arrow {
    std::size_t from;
    std::size_t to;
  };

  ListingLines(const annotation::AnnotatedFunction& function, const AnnotationView& view);

  const std::vector<annotation::Line>& all() const { return lines_; }
  std::size_t line_of(std::size_t instruction) const { return line_by_instruction_[instruction]; }
  std::vector<std::size_t> hottest() const;  // The lines with samples.
  // That of a jump, or of the first that leads to a target.
  std::optional<Arrow> arrow_at(std::size_t line) const;

  Line heading() const;
  Line line(std::size_t index, std::optional<Arrow> arrow = std::nullopt) const;

 private:
  void add_costs(const annotation::Line& line, Line& spans) const;
  void add_instruction(const annotation::AnnotatedInstruction& instruction, Line& spans) const;
  std::string label_of(std::uint64_t address) const;
  std::string source_text(const annotation::Line& line) const;

  const annotation::AnnotatedFunction& function_;
  const AnnotationView& view_;
  bool is_by_line_;
  std::vector<annotation::Line> lines_;
  std::vector<std::size_t> line_by_instruction_;
  int cost_width_;
  int label_width_ = 1;
  std::size_t bytes_width_ = 0;
};

}  // namespace perfhost::terminal

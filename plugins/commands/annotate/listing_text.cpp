#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "listing.hpp"

namespace perfhost {
namespace {

using annotation::AnnotatedFunction;
using annotation::AnnotatedInstruction;
using annotation::Costs;
using annotation::Flow;
using annotation::Line;

constexpr double warm_percent = 0.5;
constexpr double hot_percent = 5;

std::string abbreviated(std::uint64_t count) {
  for (const char unit : {' ', 'K', 'M'}) {
    if (count <= 1000) return std::to_string(count) + unit;
    count /= 1000;
  }
  return std::to_string(count) + 'G';
}

std::string_view arrow_of(const AnnotatedInstruction& instruction) {
  if (instruction.flow == Flow::onward) return "  ";
  if (instruction.flow == Flow::back_to_caller) return "← ";
  if (!instruction.jumps_to) return "→ ";
  return instruction.target > instruction.address ? "↓ " : "↑ ";
}

class Listing {
 public:
  Listing(const AnnotatedFunction& function, const AnnotationView& view)
      : function_(function),
        view_(view),
        is_compact_(view.compact && !view.by_line),
        cell_width_(view.period   ? 12
                    : is_compact_ ? 7
                                  : 8),
        costs_width_(cell_width_ * function.totals.size()) {
    for (const auto& instruction : function.instructions) {
      label_width_ = fmt::formatted_size("{:x}", label_of(instruction.address));
      bytes_width_ = std::max(bytes_width_, 3 * instruction.bytes.size());
      if (instruction.flow != Flow::onward || instruction.mnemonic.size() <= 6) {
        mnemonic_width_ = std::max(mnemonic_width_, instruction.mnemonic.size());
      }
    }
  }

  std::string write() {
    if (view_.summary) add_summary();
    if (is_compact_) {
      add_compact_heading();
    } else {
      add_heading();
    }
    if (view_.by_line) {
      add_source_alone();
      return std::move(text_);
    }
    add_note(0, function_.section.empty()
                    ? "Disassembly:"
                    : fmt::format("Disassembly of section {}:", function_.section));
    add_note(0, "");
    add_note(0, fmt::format("{:016x} <{}>:", function_.address, function_.name));
    for (const auto& line : interleaved_lines(function_, view_.source)) {
      if (line.kind == Line::Kind::function_heading) {
        add_note(0, line.text.value_or("") + "():");
      } else if (line.kind == Line::Kind::source) {
        const auto text = line.text.value_or(place_text(line.place));
        add_note(line.place.line, text.substr(std::min(text.find_first_not_of(' '), text.size())));
      } else if (is_compact_) {
        add_compact_instruction(*line.instruction);
      } else {
        add_instruction(*line.instruction);
      }
    }
    return std::move(text_);
  }

 private:
  template <typename... Values>
  void add(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Values>(values)...);
  }

  void end_line() {
    text_.resize(text_.find_last_not_of(' ') + 1);
    text_ += '\n';
  }

  std::uint64_t label_of(std::uint64_t address) const {
    return view_.offsets ? address - function_.address : address;
  }

  std::string place_text(annotation::SourcePlace place) const {
    if (place.file == nullptr) return "(no line)";
    return fmt::format("{}:{}", view_.full_paths ? place.file->path() : place.file->name(),
                       place.line);
  }

  double percent(const Costs& costs, std::size_t event) const {
    return function_.percent(costs, event, view_.percent_type);
  }

  bool is_warm(const Costs& costs) const {
    for (std::size_t event = 0; event < costs.size(); ++event) {
      if (percent(costs, event) > warm_percent) return true;
    }
    return false;
  }

  const char* measure_name() const {
    return view_.period ? "Period" : view_.samples ? "Samples" : "Percent";
  }

  std::string percent_name() const {
    return fmt::format("percent: {} {}", view_.percent_type.is_global ? "global" : "local",
                       view_.percent_type.counts_samples ? "hits" : "period");
  }

  void add_costs(const Costs& costs, bool hides_zeros) {
    if (costs.empty() || (hides_zeros && !has_samples(costs))) {
      text_.append(costs_width_, ' ');
      return;
    }
    for (std::size_t event = 0; event < costs.size(); ++event) {
      const double share = percent(costs, event);
      const bool has_colour = view_.colour && share > warm_percent;
      if (has_colour) text_ += share >= hot_percent ? "\033[31m" : "\033[32m";
      if (!is_compact_) text_ += ' ';
      if (view_.period || view_.samples) {
        add("{:{}}", view_.period ? costs[event].period : costs[event].samples, cell_width_ - 1);
      } else {
        add("{:{}.2f}", share, cell_width_ - 1);
      }
      if (is_compact_) text_ += ' ';
      if (has_colour) text_ += "\033[m";
    }
  }

  void add_summary() {
    add("\nSorted summary for file {}\n{:-<46}\n\n", function_.file_path, "");
    for (const auto& line : view_.hottest_lines(function_)) {
      if (!is_warm(line.costs)) continue;
      for (std::size_t event = 0; event < line.costs.size(); ++event) {
        add(" {:7.2f}", percent(line.costs, event));
      }
      add(" {}\n", place_text(line.place));
    }
  }

  void add_heading() {
    const std::size_t start = text_.size();
    const auto& file = view_.full_paths ? function_.file_path : function_.file_name;
    add(" {:{}}|\t{} {} for {} ({} samples, {})\n", measure_name(), costs_width_,
        view_.by_line ? "Source code of " + function_.name + " in" : "Source code & Disassembly of",
        file, function_.group->name, function_.totals.front().samples, percent_name());
    add("{:-<{}}\n", "", text_.size() - start + 4);
    if (!view_.by_line) add_note(0, "");
  }

  void add_compact_heading() {
    const auto& group = *function_.group;
    std::uint64_t samples = 0;
    std::uint64_t period = 0;
    for (const auto& total : group.totals) {
      samples += total.samples;
      period += total.period;
    }
    add("Samples: {} of event{} '{}', {} Hz, Event count (approx.): {}, [{}]\n{}() {}\n{:{}}",
        abbreviated(samples), group.totals.size() > 1 ? "s" : "", group.name, group.frequency,
        period, percent_name(), function_.name, function_.file_path, measure_name(), costs_width_);
    if (function_.has_cycles) add("{:>5} {:>5} ", "IPC", "Cycle");
    if (const auto mean = function_.timing.instructions_per_cycle()) {
      add("(Average IPC: {:.2f}, IPC Coverage: {:.1f}%)", *mean, function_.timed_percent());
    }
    end_line();
    end_line();
  }

  // A line that is no instruction. Its number is 0 unless it is source.
  void add_note(std::uint32_t number, std::string_view note) {
    const auto shown =
        number != 0 && (!is_compact_ || view_.line_numbers) ? std::to_string(number) : "";
    if (is_compact_) {
      add("{:{}}{:{}} {}", "", costs_width_ + (function_.has_cycles ? 13 : 1), shown,
          label_width_ + (view_.jump_counts ? 4 : 1), note);
    } else {
      add("{:{}} : {:4} {}", "", costs_width_, shown, note);
    }
    end_line();
  }

  void add_bytes(const AnnotatedInstruction& instruction) {
    if (!view_.raw_bytes) return;
    for (const char byte : instruction.bytes) add("{:02x} ", static_cast<unsigned char>(byte));
    text_.append(bytes_width_ - 3 * instruction.bytes.size() + 1, ' ');
  }

  void add_instruction(const AnnotatedInstruction& instruction) {
    add_costs(instruction.costs, false);
    add(" :   {:x}:   ", instruction.address);
    add_bytes(instruction);
    text_ += instruction_text(instruction);
    if (const auto rate = instruction.timing.instructions_per_cycle()) add("  # IPC {:.2f}", *rate);
    if (instruction.cycles) add("  # {:.0f} cycles", *instruction.cycles);
    if (view_.summary && instruction.place.file != nullptr && is_warm(instruction.costs) &&
        instruction.place != std::exchange(last_named_place_, instruction.place)) {
      add(" // {}", place_text(instruction.place));
    }
    end_line();
  }

  void add_compact_instruction(const AnnotatedInstruction& instruction) {
    add_costs(instruction.costs, true);
    if (function_.has_cycles) {
      const auto rate = instruction.timing.instructions_per_cycle();
      add("{:>5} {:>5} ", rate ? fmt::format("{:.2f}", *rate) : "",
          instruction.cycles ? fmt::format("{:.0f}", *instruction.cycles) : "");
    }
    const auto sources = instruction.jump_sources;
    if (view_.jump_counts) add("{:>3}", sources != 0 ? std::to_string(sources) : "");
    const unsigned level = sources != 0 ? 1 : instruction.flow == Flow::call ? 2 : 3;
    const bool has_label = !view_.offsets || view_.offset_level >= level;
    add(" {:>{}} {}", has_label ? fmt::format("{:x}:", label_of(instruction.address)) : "",
        label_width_ + 1, arrow_of(instruction));
    add_bytes(instruction);
    add("{:{}} {}", instruction.mnemonic, mnemonic_width_, instruction.operands);
    const auto& name = instruction.target_name;
    if (instruction.target && instruction.jumps_to) {
      add("{:x}", label_of(*instruction.target));
    } else if (instruction.target) {
      text_ += name.empty() ? fmt::format("{:x}", *instruction.target) : name;
    } else if (!name.empty()) {
      add("  # {}", name);
    }
    end_line();
  }

  void add_source_alone() {
    annotation::SourcePlace last;
    for (const auto& line : source_lines(function_)) {
      const auto& place = line.place;
      if (place.file != nullptr && place.file != last.file) {
        add_note(0, place.file->path() + ":");
      } else if (place.file != nullptr && line.text && place.line != last.line + 1) {
        add_note(0, "...");
      }
      last = place;
      add_costs(line.costs, false);
      add(" : {:4} {}", place.line != 0 ? std::to_string(place.line) : "",
          line.text.value_or(place_text(place)));
      end_line();
    }
    end_line();
  }

  const AnnotatedFunction& function_;
  const AnnotationView& view_;
  bool is_compact_;
  std::size_t cell_width_;
  std::size_t costs_width_;
  std::size_t label_width_ = 1;
  std::size_t bytes_width_ = 0;
  std::size_t mnemonic_width_ = 1;
  annotation::SourcePlace last_named_place_;
  std::string text_;
};

}  // namespace

std::string listing_text(const AnnotatedFunction& function, const AnnotationView& view) {
  return Listing(function, view).write();
}

}  // namespace perfhost

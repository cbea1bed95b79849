#include "drawing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/path_tails.hpp"
#include "support/samples/xml_text.hpp"

namespace perfhost::svg {
namespace {

constexpr std::size_t row_height = 18;
constexpr std::size_t heading_height = 34;
constexpr std::size_t status_height = 30;
constexpr std::size_t bottom_margin = 12;
constexpr double narrowest_labelled = 1.5;  // Percent. flames.js has it too.

constexpr auto files = std::to_array<std::pair<std::string_view, std::string_view>>({
#include "embedded_files.inc"
});

std::string_view embedded(std::string_view name) {
  return std::ranges::find(files, name, &decltype(files)::value_type::first)->second;
}

// An inner svg element clips its label, so the picture fits any width without measuring text.
void draw_box(std::string& out, const Box& box, std::uint64_t whole, std::size_t top_margin) {
  const auto percent = [whole](std::uint64_t part) {
    return whole != 0 ? 100 * static_cast<double>(part) / static_cast<double>(whole) : 0;
  };
  const double width = box.depth == 0 ? 100 : percent(box.weight.period);
  const auto name = samples::xml_text(box.name);
  const auto source = box.source.empty() ? "" : " in " + samples::xml_text(tail_of(box.source, 1));
  fmt::format_to(std::back_inserter(out),
                 R"(<svg class="{}" x="{:.5f}%" y="{}" width="{:.5f}%" height="{}">)"
                 R"(<title>{} ({} sample{}, {:.2f}%){}</title><rect width="100%" height="100%"/>)"
                 "<text x=\"4\" y=\"13\">{}</text></svg>\n",
                 box.kind, percent(box.start), top_margin + box.depth * row_height, width,
                 row_height, name, box.weight.samples, box.weight.samples == 1 ? "" : "s", width,
                 source, width >= narrowest_labelled ? name : "");
}

std::string draw_notes(std::span<const Note> notes) {
  std::string out;
  std::size_t y = heading_height - 4;
  for (const auto& note : notes) {
    out += fmt::format("<text class=\"note\" x=\"1%\" y=\"{}\">{}</text>\n", y += row_height,
                       samples::xml_text(note.line()));
  }
  return out;
}

// The kinds that the picture has, leftwards from its corner.
std::string legend(const std::vector<Box>& boxes) {
  constexpr int spacing = 74;
  std::string out;
  int x = 0;
  for (const std::string_view kind :
       {"unknown", "jit", "kernel", "library", "inlined", "program", "node", "java", "python"}) {
    if (std::ranges::find(boxes, kind, &Box::kind) == boxes.end()) continue;
    x -= spacing;
    out += fmt::format(
        R"svg(<g class="{0}" transform="translate({1})"><rect width="10" height="10"/>)svg"
        R"(<text x="15" y="9">{0}</text></g>)",
        kind, x);
  }
  return out;
}

}  // namespace

// The root is at the top, so that a tall picture does not open on its few deepest stacks.
std::string draw(const std::vector<Box>& boxes, std::string_view title,
                 std::span<const Note> notes) {
  const std::size_t deepest = std::ranges::max(boxes, {}, &Box::depth).depth;
  const std::size_t notes_end = heading_height + notes.size() * row_height;
  const std::size_t top_margin = notes_end + status_height;
  const std::size_t height = top_margin + (deepest + 1) * row_height + bottom_margin;
  auto out = fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="1200" height="{0}">
<style>{1}</style>
<rect id="background" width="100%" height="100%"/>
<text id="heading" x="1%" y="27">{2}</text>
{4}<text id="search" x="99%" y="{5}"/>
<text id="status" x="1%" y="{5}"/>
<svg id="legend" x="99%" y="18" overflow="visible">{3}</svg>
<svg id="boxes" x="1%" width="98%" height="{0}">
)",
                         height, embedded("flames.css"), samples::xml_text(title), legend(boxes),
                         draw_notes(notes), notes_end + row_height);
  for (const auto& box : boxes) draw_box(out, box, boxes.back().weight.period, top_margin);
  return out +
         fmt::format("</svg>\n<script><![CDATA[\n{}]]></script>\n</svg>\n", embedded("flames.js"));
}

}  // namespace perfhost::svg

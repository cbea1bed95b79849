#include "chains.hpp"

#include "support/cell_text.hpp"

namespace perfhost::text {
namespace {

constexpr std::string_view margin = "            ";
constexpr std::string_view branch_indent = "          ";

void append(std::string& out, const auto&... pieces) { (out.append(pieces), ...); }

std::vector<bool> find_last_siblings(const Table& chains, RowRange frames) {
  const std::size_t count = frames.end - frames.begin;
  std::vector<bool> is_last(count);
  std::vector<bool> has_later_child(count + 1);  // The extra one stands for the row.
  for (std::uint32_t frame = frames.end; frame-- != frames.begin;) {
    const std::uint32_t parent = chains.parent(frame);
    const std::size_t slot = parent == PERFHOST_NO_ROW ? count : parent - frames.begin;
    is_last[frame - frames.begin] = !has_later_child.at(slot);
    has_later_child[slot] = true;
  }
  return is_last;
}

void draw_graph(const Table& chains, RowRange frames, std::string& out) {
  const auto is_last = find_last_siblings(chains, frames);
  std::string prefix(margin);
  std::vector<std::size_t> prefix_lengths;  // What stands before the lines under each frame.
  std::string buffer;
  std::string name_buffer;
  for (std::uint32_t frame = frames.begin; frame < frames.end; ++frame) {
    const std::uint32_t parent = chains.parent(frame);
    const auto name = shown(chains.columns().at(0).text(frame), name_buffer);
    prefix.resize(parent == PERFHOST_NO_ROW ? margin.size()
                                            : prefix_lengths.at(parent - frames.begin));
    if (!chains.continues_parent(frame)) {
      const auto* stem = is_last[frame - frames.begin] ? " " : "|";
      append(out, prefix, "|", branch_indent, "\n");
      append(out, prefix, stem, "--", cell_text(chains.columns().at(1), frame, buffer), "--");
      append(prefix, stem, branch_indent);
    } else if (parent == PERFHOST_NO_ROW) {
      append(out, prefix, "|\n", prefix, "---");
      prefix += "   ";
    } else {
      out += prefix;
    }
    append(out, name, "\n");
    prefix_lengths.push_back(prefix.size());
  }
  out += '\n';
}

void draw_whole_chains(const Table& chains, RowRange frames, bool folded, std::string& out) {
  std::string buffer;
  std::string name_buffer;
  for (std::uint32_t frame = frames.begin; frame < frames.end; ++frame) {
    const auto name = shown(chains.columns().at(0).text(frame), name_buffer);
    const bool is_first = chains.parent(frame) == PERFHOST_NO_ROW;
    const auto value = is_first ? cell_text(chains.columns().at(1), frame, buffer) : "";
    if (folded) {
      append(out, value, is_first ? " " : ";", name);
    } else {
      if (is_first) append(out, margin.substr(1), value, "\n");
      append(out, margin, "    ", name, "\n");
    }
    if (frame + 1 == frames.end || chains.parent(frame + 1) == PERFHOST_NO_ROW) out += '\n';
  }
}

}  // namespace

void draw_chains(const Table& chains, RowRange frames, std::uint32_t layout, std::string& out) {
  if (frames.begin == frames.end) return;
  if (layout == PERFHOST_CHAINS_GRAPH) {
    draw_graph(chains, frames, out);
  } else {
    draw_whole_chains(chains, frames, layout == PERFHOST_CHAINS_FOLDED, out);
  }
}

}  // namespace perfhost::text

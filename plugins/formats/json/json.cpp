// One JSON document: {"tables": [{FACTS..., "rows": [{COLUMNS..., "call_chains": [...]}]}]}.
// In a tree of rows, each has its "children".
// It is written piece by piece, so that neither a long table nor a deep stack is held as a tree.
#include <nlohmann/json.hpp>
#include <perfhost/format.hpp>

#include "support/printable.hpp"

namespace {

using perfhost::Table;

std::string encode(const nlohmann::json& value) {
  // Names come from binaries, and need not be valid UTF-8.
  return perfhost::printable_json(
      value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

std::string encode(perfhost::Percent percent) { return encode(percent.value); }

// The members of an object, without its braces.
std::string members(const Table& table, std::uint32_t row) {
  std::string text;
  for (const auto& column : table.columns()) {
    if (column.level() != 0 && column.level() > table.depth(row)) continue;
    if (!text.empty()) text += ", ";
    text +=
        encode(column.name()) + ": " + column.visit(row, [](auto value) { return encode(value); });
  }
  return text;
}

std::string nested_frames(const Table& chains, perfhost::RowRange frames) {
  std::string text = "[";
  std::vector<std::uint32_t> open_frames;
  const auto close_up_to = [&](std::uint32_t parent) {
    for (; !open_frames.empty() && open_frames.back() != parent; open_frames.pop_back())
      text += "]}";
  };
  for (std::uint32_t frame = frames.begin; frame < frames.end; ++frame) {
    close_up_to(chains.parent(frame));
    if (text.back() != '[') text += ", ";
    text += "{" + members(chains, frame) + R"(, "children": [)";
    open_frames.push_back(frame);
  }
  close_up_to(PERFHOST_NO_ROW);
  return text + "]";
}

class JsonFormat {
 public:
  static constexpr auto abilities = PERFHOST_FORMAT_CHAINS | PERFHOST_FORMAT_PARTS;

  explicit JsonFormat(const perfhost::Output& output) : output_(output) {}

  void write(const Table& table) {
    if (!table.continues_earlier()) start(table);
    const auto chains = table.chains();
    const std::uint32_t count = table.row_count();
    for (std::uint32_t row = 0; row < count; ++row) {
      const bool is_first =
          !std::exchange(has_rows_, true) || (row != 0 && table.parent(row) == row - 1);
      output_.write((is_first ? "\n    {" : ",\n    {") + members(table, row));
      if (chains)
        output_.write(R"(, "call_chains": )" + nested_frames(*chains, table.frames_of(row)));
      if (!table.is_tree()) {
        output_.write("}");
        continue;
      }
      output_.write(R"(, "children": [)");
      const std::uint32_t next_depth = row + 1 < count ? table.depth(row + 1) : 1;
      for (std::uint32_t depth = table.depth(row); depth >= next_depth; --depth)
        output_.write("]}");
    }
    if (!table.has_more()) output_.write("\n  ]}");
  }

  void finish() const { output_.write(has_begun_ ? "\n]}\n" : "{\"tables\": []}\n"); }

 private:
  void start(const Table& table) {
    output_.write(std::exchange(has_begun_, true) ? ",\n  {" : "{\"tables\": [\n  {");
    if (const auto facts = table.facts()) output_.write(members(*facts, 0) + ", ");
    output_.write(R"("rows": [)");
    has_rows_ = false;
  }

  perfhost::Output output_;
  bool has_begun_ = false;
  bool has_rows_ = false;
};

}  // namespace

PERFHOST_PLUGIN(perfhost::format<JsonFormat>("json", "One JSON document, with call chains nested"))

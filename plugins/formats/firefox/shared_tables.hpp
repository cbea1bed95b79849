#pragma once

#include <map>

#include "support/samples/functions.hpp"
#include "support/samples/named_stacks.hpp"
#include "support/samples/string_table.hpp"
#include "support/samples/text_writer.hpp"

namespace perfhost::firefox {

// The tables that all threads refer to. A function is one frame, but one that an unwinder added
// has a frame for each line.
class SharedTables {
 public:
  static constexpr int tracepoint_category = 5;

  SharedTables(samples::TextWriter& out, const Profile& profile);

  std::uint32_t string_index(std::string_view text) { return strings_.id(text); }
  std::uint32_t stack_index(std::uint32_t stack, std::uint32_t location) {
    return tree_.add(stack, location) - 1;  // The root is not written.
  }

  void write_categories();
  void write();  // The members "libs" and "shared".

 private:
  struct Frame {
    std::uint32_t function;
    std::uint32_t line;

    auto operator<=>(const Frame&) const = default;
  };

  std::uint32_t frame_at(const Profile& profile, std::uint32_t location);
  void write_frames();
  void write_sources();
  void write_libraries();
  void write_functions();
  void write_stacks();

  samples::TextWriter& out_;
  samples::Functions functions_;
  samples::NamedStacks tree_;
  samples::StringTable strings_;
  std::vector<Frame> frames_;
  std::map<Frame, std::uint32_t> line_frames_;
  Memo function_frames_;
  samples::StringTable sources_;
  Memo file_indexes_;
  std::vector<File> files_;
};

// Tables are objects of columns and a length. These write a member and the comma after it.
void write_column(samples::TextWriter& out, std::string_view name, const auto& rows,
                  const auto& write_cell) {
  out('"', name, R"(":[)");
  out.list(rows, write_cell);
  out("],");
}

void write_constant(samples::TextWriter& out, std::string_view name, const auto& rows,
                    std::string_view json) {
  write_column(out, name, rows, [&](const auto& /*row*/) { out(json); });
}

}  // namespace perfhost::firefox

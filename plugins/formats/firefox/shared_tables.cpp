#include "shared_tables.hpp"

#include <algorithm>

#include "support/languages.hpp"
#include "support/samples/text.hpp"

namespace perfhost::firefox {
namespace {

using samples::Function;
using samples::json_string;

// Those of code are in the order of PERFHOST_FILE_*, and then of Language. The profiler needs a
// grey one.
constexpr auto categories =
    std::to_array<std::pair<const char*, const char*>>({{"Other", "grey"},
                                                        {"Program", "yellow"},
                                                        {"Library", "blue"},
                                                        {"Kernel", "orange"},
                                                        {"JIT", "green"},
                                                        {"Tracepoint", "purple"},
                                                        {"Python", "lightblue"},
                                                        {"Java", "magenta"},
                                                        {"Node", "brown"}});

std::uint32_t category_of(const Function& function) {
  if (const auto language = language_of(function.file.path))
    return SharedTables::tracepoint_category + 1 + static_cast<std::uint32_t>(*language);
  if (function.in_kernel) return PERFHOST_FILE_KERNEL;
  return function.file.kind <= PERFHOST_FILE_JIT ? function.file.kind : 0;
}

// Breakpad reads the first 16 bytes of a build id as a little-endian GUID, and adds an age of 0.
std::string breakpad_id(std::string_view build_id) {
  std::string guid(build_id);
  guid.resize(16);
  std::reverse(guid.begin(), guid.begin() + 4);
  std::swap(guid[4], guid[5]);
  std::swap(guid[6], guid[7]);
  auto text = samples::hexadecimal(guid) + '0';
  for (char& digit : text) digit = static_cast<char>(std::toupper(digit));
  return text;
}

}  // namespace

SharedTables::SharedTables(samples::TextWriter& out, const Profile& profile)
    : out_(out), functions_(profile), tree_(profile, [this, profile](std::uint32_t location) {
        return frame_at(profile, location);
      }) {}

std::uint32_t SharedTables::frame_at(const Profile& profile, std::uint32_t location) {
  Frame frame{functions_.at(location), 0};
  const auto add = [&] {
    frames_.push_back(frame);
    return static_cast<std::uint32_t>(frames_.size() - 1);
  };
  if (functions_[frame.function].source.empty()) return function_frames_.get(frame.function, add);
  frame.line = profile.source_line(location).line;
  const auto [entry, is_new] = line_frames_.try_emplace(frame);
  return is_new ? entry->second = add() : entry->second;
}

void SharedTables::write_categories() {
  write_column(out_, "categories", categories, [&](const auto& category) {
    out_(R"({"name":")", category.first, R"(","color":")", category.second,
         R"(","subcategories":["Other"]})");
  });
}

void SharedTables::write() {
  out_("\n\"shared\":{");
  write_stacks();
  write_frames();
  write_functions();
  out_(R"("nativeSymbols":{"libIndex":[],"address":[],"name":[],"functionSize":[],"length":0},)");
  write_sources();
  out_(R"("resourceTable":{)");
  std::uint32_t library = 0;
  write_column(out_, "lib", files_, [&](const File& /*file*/) { out_(library++); });
  write_column(out_, "name", files_, [&](const File& file) { out_(string_index(file.name)); });
  write_constant(out_, "host", files_, "null");
  write_constant(out_, "type", files_, "1");  // A library.
  out_(R"("length":)", files_.size(), "},\n\"stringArray\":[");
  out_.list(strings_.all(), [&](const std::string& text) { out_(json_string(text)); });
  out_("]},");
  write_libraries();
}

void SharedTables::write_stacks() {
  const auto nodes = tree_.nodes().subspan(1);
  out_(R"("stackTable":{)");
  write_column(out_, "frame", nodes, [&](const auto& node) { out_(node.label); });
  write_column(out_, "prefix", nodes, [&](const auto& node) {
    node.caller == CallTree::root ? out_("null") : out_(node.caller - 1);
  });
  out_(R"("length":)", tree_.size() - 1, "},\n");
}

void SharedTables::write_frames() {
  out_(R"("frameTable":{)");
  write_column(out_, "func", frames_, [&](Frame each) { out_(each.function); });
  write_column(out_, "category", frames_,
               [&](Frame each) { out_(category_of(functions_[each.function])); });
  write_column(out_, "inlineDepth", frames_,
               [&](Frame each) { out_(functions_[each.function].inlined ? 1 : 0); });
  write_constant(out_, "subcategory", frames_, "0");
  write_constant(out_, "address", frames_, "-1");
  for (const char* name : {"nativeSymbol", "innerWindowID"})
    write_constant(out_, name, frames_, "null");
  write_column(out_, "line", frames_,
               [&](Frame each) { each.line != 0 ? out_(each.line) : out_("null"); });
  write_constant(out_, "column", frames_, "null");
  out_(R"("length":)", frames_.size(), "},\n");
}

void SharedTables::write_sources() {
  const auto& paths = sources_.all();
  out_(R"("sources":{)");
  write_constant(out_, "id", paths, "null");
  write_column(out_, "filename", paths, [&](const std::string& path) { out_(string_index(path)); });
  out_(R"("length":)", paths.size(), "},");
}

void SharedTables::write_functions() {
  const auto& all = functions_.all();
  out_(R"("funcTable":{)");
  write_column(out_, "name", all, [&](const Function& each) { out_(string_index(each.name)); });
  write_column(out_, "resource", all, [&](const Function& each) {
    out_(file_indexes_.get(each.file.id, [&] {
      files_.push_back(each.file);
      return files_.size() - 1;
    }));
  });
  // The profiler can show these alone, as it does JavaScript.
  write_column(out_, "isJS", all, [&](const Function& each) {
    out_(samples::holds_added_frames(each.file) ? "true" : "false");
  });
  write_constant(out_, "relevantForJS", all, "false");
  write_column(out_, "source", all, [&](const Function& each) {
    each.source.empty() ? out_("null") : out_(sources_.id(each.source));
  });
  for (const char* name : {"lineNumber", "columnNumber"}) write_constant(out_, name, all, "null");
  out_(R"("length":)", all.size(), "},\n");
}

void SharedTables::write_libraries() {
  write_column(out_, "libs", files_, [&](const File& file) {
    const auto name = json_string(file.name);
    const auto path = json_string(file.path);
    out_("\n{\"name\":", name, R"(,"debugName":)", name, R"(,"path":)", path, R"(,"debugPath":)",
         path, R"(,"breakpadId":")", breakpad_id(file.build_id), R"(","codeId":)",
         file.build_id.empty() ? "null" : json_string(samples::hexadecimal(file.build_id)),
         R"(,"arch":null})");
  });
}

}  // namespace perfhost::firefox

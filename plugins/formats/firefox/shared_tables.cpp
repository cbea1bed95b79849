#include "shared_tables.hpp"

#include <algorithm>

#include "support/samples/text.hpp"

namespace perfhost::firefox {
namespace {

using samples::Function;
using samples::json_string;

// Those of code are in the order of PERFHOST_FILE_*. The profiler needs a grey one.
constexpr auto categories =
    std::to_array<std::pair<const char*, const char*>>({{"Other", "grey"},
                                                        {"Program", "yellow"},
                                                        {"Library", "blue"},
                                                        {"Kernel", "orange"},
                                                        {"JIT", "green"},
                                                        {"Tracepoint", "purple"}});

std::uint32_t category_of(const Function& function) {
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
    : out_(out),
      functions_(profile),
      tree_(profile, [this](std::uint32_t location) { return functions_.at(location); }) {}

void SharedTables::write_categories() {
  write_column(out_, "categories", categories, [&](const auto& category) {
    out_(R"({"name":")", category.first, R"(","color":")", category.second,
         R"(","subcategories":["Other"]})");
  });
}

void SharedTables::write() {
  out_("\n\"shared\":{");
  write_stacks();
  write_functions();
  out_(R"("nativeSymbols":{"libIndex":[],"address":[],"name":[],"functionSize":[],"length":0},)",
       R"("sources":{"id":[],"filename":[],"length":0},"resourceTable":{)");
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

void SharedTables::write_functions() {
  const auto& all = functions_.all();
  out_(R"("frameTable":{)");
  std::uint32_t index = 0;
  write_column(out_, "func", all, [&](const Function& /*each*/) { out_(index++); });
  write_column(out_, "category", all, [&](const Function& each) { out_(category_of(each)); });
  write_column(out_, "inlineDepth", all, [&](const Function& each) { out_(each.inlined ? 1 : 0); });
  write_constant(out_, "subcategory", all, "0");
  write_constant(out_, "address", all, "-1");
  for (const char* name : {"nativeSymbol", "innerWindowID", "line", "column"}) {
    write_constant(out_, name, all, "null");
  }
  out_(R"("length":)", all.size(), "},\n\"funcTable\":{");
  write_column(out_, "name", all, [&](const Function& each) { out_(string_index(each.name)); });
  write_column(out_, "resource", all, [&](const Function& each) {
    out_(file_indexes_.get(each.file.id, [&] {
      files_.push_back(each.file);
      return files_.size() - 1;
    }));
  });
  for (const char* name : {"isJS", "relevantForJS"}) write_constant(out_, name, all, "false");
  for (const char* name : {"source", "lineNumber", "columnNumber"}) {
    write_constant(out_, name, all, "null");
  }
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

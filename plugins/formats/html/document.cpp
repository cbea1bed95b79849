#include "document.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <perfhost/plugin.hpp>
#include <vector>

#include "support/samples/deflater.hpp"

namespace perfhost::html {
namespace {

constexpr auto files = std::to_array<std::pair<std::string_view, std::string_view>>({
#include "embedded_files.inc"
});

// Without padding, which browsers do not need.
std::string base64(std::string_view bytes) {
  using namespace boost::archive::iterators;
  using Letters = base64_from_binary<transform_width<const char*, 6, 8>>;
  return {Letters(bytes.data()), Letters(bytes.data() + bytes.size())};
}

// In base64, no name from a recording can end an element or a string.
std::string packed_text(const Host& host, std::string_view bytes) {
  constexpr int level = 4;  // Higher ones take much longer, for a few percent.
  std::string packed;
  samples::Deflater deflater(host, samples::Deflater::Wrapping::zlib, level,
                             [&](std::string_view more) { packed += more; });
  deflater.write(bytes);
  deflater.finish();
  return base64(packed);
}

std::string data_element(std::string_view id, std::string_view text) {
  return fmt::format("<script id=\"{}\" type=\"text/plain\">{}</script>\n", id, text);
}

// Keeps a page from showing the source of another that had its name. It says nothing of the text.
std::string key_of(const Payload& payload) {
  const auto* bytes = reinterpret_cast<const Bytef*>(payload.description.data());
  return fmt::format("{:08x}", crc32_z(0, bytes, payload.description.size()));
}

// An import map lets the modules import each other inside one file, with no bundler.
std::string style_and_script() {
  std::string style;
  std::vector<std::string> modules;
  for (const auto& [name, text] : files) {
    if (name.ends_with(".css")) style += text;
    if (!name.ends_with(".js")) continue;
    const auto source = fmt::format("{}//# sourceURL={}\n", text, name);
    modules.push_back(fmt::format(R"("page/{}": "data:text/javascript;charset=utf-8;base64,{}")",
                                  name, base64(source)));
  }
  return fmt::format(
      "<style>\n{}</style>\n"
      "<script type=\"importmap\">{{\"imports\": {{\n{}\n}}}}</script>\n"
      "<script type=\"module\">import \"page/main.js\";</script>",
      style, fmt::join(modules, ",\n"));
}

}  // namespace

std::string make_document(const Host& host, const Payload& payload) {
  std::string document;
  for (const auto& [name, text] : files) {
    if (name == "page.html") document = text;
  }
  const auto fill = [&](std::string_view mark, const std::string& text) {
    document.replace(document.find(mark), mark.size(), text);
  };
  fill("<!-- style and script -->", style_and_script());
  fill("<!-- data -->", data_element("description", packed_text(host, payload.description)) +
                            data_element("numbers", packed_text(host, payload.numbers)) +
                            data_element("source-key", key_of(payload)));
  return document;
}

std::string make_source_file(const Host& host, const Payload& payload) {
  constexpr std::size_t longest_value = 1 << 20;  // Chromium takes 2 MiB at most.
  const auto text = packed_text(host, payload.private_source);
  const auto key = key_of(payload);
  std::string sheet = "/* Source text for the page beside this file. Do not send it along. */\n";
  for (std::size_t start = 0; start < text.size(); start += longest_value) {
    sheet += fmt::format("#source-key {{ --source-{}-{}: \"{}\"; }}\n", key, start / longest_value,
                         std::string_view(text).substr(start, longest_value));
  }
  return sheet;
}

}  // namespace perfhost::html

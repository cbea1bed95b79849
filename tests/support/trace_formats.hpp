// Writes tracing data and payloads from the format's description, sharing no code with the product.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace perfhost::test {

struct FormatField {
  std::string declaration;
  int size;
  bool is_signed = false;
};

// Each field directly follows the one before, after the 8 bytes that all payloads start with.
inline std::string format_text(const std::string& name, int id, std::vector<FormatField> fields,
                               const std::string& print) {
  fields.insert(fields.begin(), {{"unsigned short common_type", 2},
                                 {"unsigned char common_flags", 1},
                                 {"unsigned char common_preempt_count", 1},
                                 {"int common_pid", 4, true}});
  std::string text = "name: " + name + "\nID: " + std::to_string(id) + "\nformat:\n";
  int offset = 0;
  for (const auto& [declaration, size, is_signed] : fields) {
    text.append("\tfield:").append(declaration).append(";\toffset:").append(std::to_string(offset));
    text.append(";\tsize:").append(std::to_string(size));
    text.append(is_signed ? ";\tsigned:1;\n" : ";\tsigned:0;\n");
    offset += size;
    if (offset == 8) text += "\n";
  }
  return text + "\nprint fmt: " + print + "\n";
}

struct TraceEncoder {
  bool big_endian = false;
  std::string version = "0.6";
  std::string kernel_symbols;
  std::string kernel_strings;

  std::string number(std::int64_t value, std::size_t width) const {
    std::string bytes(reinterpret_cast<const char*>(&value), width);
    if (big_endian) std::ranges::reverse(bytes);
    return bytes;
  }

  static std::string text(std::string value, std::size_t width) {
    value.resize(width);
    return value;
  }

  std::string common(int id, int pid = 5) const {
    return number(id, 2) + number(0, 2) + number(pid, 4);
  }

  std::string tracing_data(const std::string& system,
                           const std::vector<std::string>& formats) const {
    const auto counted = [this](const std::string& content, std::size_t width) {
      return number(std::ssize(content), width) + content;
    };
    std::string data = "\027\010Dtracing" + version + '\0' + number(big_endian, 1) + number(8, 1) +
                       number(4096, 4) + "header_page" + '\0' + counted("", 8) + "header_event" +
                       '\0' + counted("", 8) + number(0, 4) + number(1, 4) + system + '\0' +
                       number(std::ssize(formats), 4);
    for (const auto& format : formats) data += counted(format, 8);
    data += counted(kernel_symbols, 4) + counted(kernel_strings, 4);
    return version == "0.5" ? data : data + counted("", 8);
  }
};

}  // namespace perfhost::test

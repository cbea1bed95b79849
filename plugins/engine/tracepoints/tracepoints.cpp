#include "engine/tracepoints/tracepoints.hpp"

#include <dlfcn.h>
#include <event-parse.h>

#include <bit>
#include <cstring>
#include <unordered_map>

#include "engine/tracepoints/bit_fields.hpp"
#include "engine/tracepoints/print_check.hpp"
#include "support/printable.hpp"
#include "support/text_scanner.hpp"

namespace perfhost::tracepoints {
namespace {

// libtraceevent's plugins expect its symbols to be global, and it was loaded for a plugin of ours.
void export_library_symbols() {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&tep_alloc), &library) != 0)
    dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
}

// Of the types that a probe gives its integers. Zero for any other.
std::size_t size_of_type(std::string_view type) {
  if (!type.starts_with('s') && !type.starts_with('u')) return 0;
  for (const std::size_t size : {1, 2, 4, 8}) {
    if (type.substr(1) == std::to_string(8 * size)) return size;
  }
  return 0;
}

// In a probe's print format, turns NAME=%d into NAME=%hd, and likewise each of NAME={%d,%d}.
void narrow_conversions(std::string& print, std::string_view name, std::size_t size) {
  auto at = print.find(" " + std::string(name) + "=");
  if (at == print.npos) return;
  for (++at; at < print.size() && print[at] != ' '; ++at) {
    if (print.compare(at, 2, "%d") == 0) print.insert(at + 1, size == 1 ? "hh" : "h");
  }
}

// Turns `a=%u SIGN=%u", REC->a, REC->SIGN` into `a=%d", REC->a`.
void merge_sign_field(std::string& print, std::string_view name, std::size_t size) {
  const auto start = print.find(" " + std::string(name) + "=");
  const auto argument = ", REC->" + std::string(name);
  const auto argument_start = print.find(argument);
  if (start == print.npos || argument_start == print.npos || argument_start < start ||
      print[start - 1] != 'u') {
    return;
  }
  print.erase(argument_start, argument.size());
  const auto end = print.find_first_of(" \"", start + 1);
  print.replace(start - 1, end - start + 1, size == 1 ? "hhd" : size == 2 ? "hd" : "d");
}

// A probe's format leaves out two things that libtraceevent does not work out: the length of an
// array, and that an s8 or s16 keeps its sign under %d.
std::string completed(std::string_view format) {
  if (format.find(" __probe_") == format.npos) return std::string(format);
  const auto print_start = std::min(format.find("print fmt:"), format.size());
  std::string fields;
  std::string print(format.substr(print_start));
  for (TextScanner lines(format.substr(0, print_start)); !lines.done();) {
    std::string line(lines.line());
    TextScanner parts(line);  // field:TYPE NAME; offset:N; size:N; signed:N;
    parts.until(':');
    const auto type = parts.until(' ');
    const auto name = parts.until(';');
    const auto size = size_of_type(type);
    if (type == "s8" || type == "s16")
      narrow_conversions(print, name.substr(0, name.find('[')), size);
    if (width_named_by(name) != 0) merge_sign_field(print, name, size);
    if (size != 0 && name.ends_with("[]")) {
      parts.until(';');
      parts.until(':');
      line.insert(line.find("[]") + 1, std::to_string(parts.number() / size));
    }
    fields.append(line) += '\n';
  }
  return fields + print;
}

}  // namespace

class Tracepoints::Library {
 public:
  Library(const TracingData& data, const FindFunction& find_function)
      : handle_(tep_alloc()), find_function_(find_function) {
    if (handle_ == nullptr) throw std::bad_alloc();
    trace_seq_init(&text_);
    tep_set_loglevel(TEP_LOG_NONE);
    const bool is_big = std::endian::native == std::endian::big;
    const bool is_swapped = data.order == kernel::ByteOrder::swapped;
    tep_set_local_bigendian(handle_, is_big ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
    tep_set_file_bigendian(handle_, is_big != is_swapped ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
    tep_set_long_size(handle_, data.long_size);
    // Like perf, use the plugins that the user names, and not those that happen to be installed.
    tep_set_flag(handle_, TEP_NSEC_OUTPUT | TEP_DISABLE_SYS_PLUGINS);
    export_library_symbols();
    plugins_ = tep_load_plugins(handle_);
    tep_parse_printk_formats(handle_, data.kernel_strings.c_str());
    tep_parse_saved_cmdlines(handle_, data.thread_names.c_str());
    if (!data.kernel_symbols.empty()) {
      tep_parse_kallsyms(handle_, data.kernel_symbols.c_str());
    } else if (find_function) {
      tep_set_function_resolver(handle_, resolve, this);
    }
  }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() {
    trace_seq_destroy(&text_);
    tep_unload_plugins(plugins_, handle_);
    tep_free(handle_);
  }

  // A format whose fields are sound parses even if its way of printing them does not.
  tep_event* parse(const TracingData::Tracepoint& source) {
    tep_event* event = nullptr;
    const auto format = completed(source.format);
    tep_parse_format(handle_, &event, format.c_str(), format.size(),
                     printable(source.system).c_str());
    return event;
  }

  struct Printed {
    const Tracepoint* tracepoint = nullptr;
    std::string payload;
    std::string text;
    bool is_printable = false;
  };

  // Many payloads recur, and libtraceevent takes microseconds for each. Null if it is damaged.
  const Printed* text(const Tracepoint& tracepoint, std::string_view payload) {
    auto& known = recent_[std::hash<std::string_view>()(payload) % recent_.size()];
    // What a plugin prints may depend on the payloads before.
    if (known.tracepoint == &tracepoint && known.payload == payload && plugins_ == nullptr)
      return &known;
    if (!is_safe_to_print(tracepoint, payload)) return nullptr;
    known.tracepoint = &tracepoint;
    known.payload = payload;
    known.text = print(tracepoint, payload);
    known.is_printable = is_printable_text(known.text);
    return &known;
  }

  // Otherwise a newline is a program's, which could pass off what follows as another sample.
  bool prints_lines(const Tracepoint& tracepoint) const {
    const auto& event = tracepoint.parsed();
    const char* format = event.print_fmt.format;
    return event.handler != nullptr || (format != nullptr && std::strstr(format, "\\n") != nullptr);
  }

 private:
  std::string_view print(const Tracepoint& tracepoint, std::string_view payload) {
    // The zeros end a string that lacks its NUL, and cover a conversion that is wider than its
    // field.
    copy_.assign(payload).append(widest_conversion, '\0');
    for (const auto& field : tracepoint.own_fields()) field.extend_sign_in(copy_);
    tep_record record{.size = static_cast<int>(payload.size()), .data = copy_.data()};
    trace_seq_reset(&text_);
    tep_print_event(handle_, &text_, &record, "%s", TEP_PRINT_INFO);
    trace_seq_terminate(&text_);
    return text_.buffer;
  }

  static char* resolve(void* self, unsigned long long* address, char** module) {
    auto& library = *static_cast<Library*>(self);
    const auto [entry, is_new] = library.functions_.try_emplace(*address);
    auto& function = entry->second;
    if (is_new) function = library.find_function_(*address);
    if (function.name.empty()) return nullptr;
    *address = function.start;
    *module = nullptr;
    return function.name.data();
  }

  tep_handle* handle_;
  tep_plugin_list* plugins_ = nullptr;
  const FindFunction& find_function_;
  std::unordered_map<std::uint64_t, KernelFunction> functions_;
  std::vector<Printed> recent_ = std::vector<Printed>(4096);
  std::string copy_;
  trace_seq text_{};
};

Tracepoints::Tracepoints(TracingData data, FindFunction find_function)
    : data_(std::move(data)), find_function_(std::move(find_function)) {}

Tracepoints::~Tracepoints() = default;

const Tracepoint* Tracepoints::find(std::uint64_t id) {
  const auto [entry, is_new] = parsed_.try_emplace(id);
  auto& tracepoint = entry->second;
  if (is_new && data_.tracepoints.contains(id)) {
    if (!library_) library_ = std::make_unique<Library>(data_, find_function_);
    if (auto* event = library_->parse(data_.tracepoints[id]))
      tracepoint.emplace(*event, data_.order);
  }
  return tracepoint ? &*tracepoint : nullptr;
}

std::string_view Tracepoints::text(const Tracepoint& tracepoint, std::string_view payload) {
  if (const auto* printed = library_->text(tracepoint, payload)) return printed->text;
  ++damaged_payloads_;
  return "[damaged payload]";
}

std::string_view Tracepoints::printable_text(const Tracepoint& tracepoint,
                                             std::string_view payload) {
  const auto* printed = library_->text(tracepoint, payload);
  if (printed == nullptr) return text(tracepoint, payload);
  std::string_view raw = printed->text;
  if (printed->is_printable) return raw;
  raw = raw.substr(0, raw.find_last_not_of('\n') + 1);
  return shown_ = library_->prints_lines(tracepoint) ? printable_lines(raw) : printable(raw);
}

}  // namespace perfhost::tracepoints

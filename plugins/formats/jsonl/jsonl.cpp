// A JSON object a line for each sample. Every line is whole by itself.
#include <charconv>

#include "support/samples/events.hpp"
#include "support/samples/functions.hpp"
#include "support/samples/named_stacks.hpp"
#include "support/samples/one_recording.hpp"
#include "support/samples/string_table.hpp"
#include "support/samples/text.hpp"
#include "support/samples/text_writer.hpp"

namespace perfhost::samples {
namespace {

class JsonLinesWriter {
 public:
  JsonLinesWriter(const Output& output, const Profile& profile)
      : out_(output),
        profile_(profile),
        payloads_(profile),
        tree_(profile, [this](auto location) { return code_at(location); }) {}

  void write(const Samples& samples) {
    for (const auto sample : samples) write(sample);
  }

  void end() { out_.flush(); }

 private:
  void write(const Sample& sample) {
    out_(pieces_[event_of(sample.event)]);
    if (sample.time != 0) out_(R"(,"time":)", sample.time);
    if (sample.cpu >= 0) out_(R"(,"cpu":)", sample.cpu);
    out_(pieces_[thread_of(sample.thread)], R"(,"period":)", sample.period);
    if (sample.count != 1) out_(R"(,"samples":)", sample.count);
    write_hexadecimal("ip", sample.ip);
    out_(',', pieces_[code_at(sample.location)]);
    if (sample.address != 0) write_hexadecimal("address", sample.address);
    if (sample.weight != 0) out_(R"(,"weight":)", sample.weight);
    if (!sample.payload.empty() && !payloads_.fields(sample.event).empty()) {
      out_(R"(,"fields":)", payloads_.json(sample));
    }
    if (sample.stack != PERFHOST_NO_STACK) {
      const auto path = tree_.path(tree_.add(sample.stack, sample.location));
      for (auto frame = path.rbegin(); frame != path.rend(); ++frame) {
        out_(frame == path.rbegin() ? R"(,"stack":[{)" : "},{", pieces_[*frame]);
      }
      out_("}]");
    }
    out_("}\n");
  }

  // As text, since most readers would round a kernel's address.
  void write_hexadecimal(std::string_view name, std::uint64_t number) {
    std::array<char, 16> digits{};
    const char* end = std::to_chars(digits.begin(), digits.end(), number, 16).ptr;
    out_(",\"", name, R"(":"0x)", std::string_view(digits.data(), end), '"');
  }

  std::uint32_t event_of(std::uint32_t id) {
    return events_.get(
        id, [&] { return pieces_.id(R"({"event":)" + json_string(profile_.event(id).name)); });
  }

  std::uint32_t thread_of(std::uint32_t id) {
    return threads_.get(id, [&] {
      const auto thread = profile_.thread(id);
      return pieces_.id(fmt::format(R"(,"pid":{},"tid":{},"thread":{})", thread.pid, thread.tid,
                                    json_string(thread.name)));
    });
  }

  std::uint32_t code_at(std::uint32_t location) {
    return locations_.get(location, [&] {
      const auto symbol = profile_.symbol(profile_.location(location).symbol);
      const auto name = is_nameless_function(symbol) ? label_of_nameless(profile_, symbol)
                                                     : std::string(symbol.name);
      auto text = fmt::format(R"("symbol":{},"file":{})", json_string(name),
                              json_string(profile_.file(symbol.file).name));
      if (!symbol.unknown) text += identity_of(location);
      if (holds_added_frames(profile_.file(symbol.file))) {
        const auto [path, line] = profile_.source_line(location);
        if (!path.empty()) text += fmt::format(R"(,"path":{},"line":{})", json_string(path), line);
      }
      return pieces_.id(symbol.inlined ? text + R"(,"inlined":true)" : text);
    });
  }

  // A line is written before its functions' namesakes are known, so each says all of it.
  std::string identity_of(std::uint32_t location) const {
    auto text = fmt::format(R"(,"function":{})", profile_.function(location).id);
    const auto [name, own_name, parameters, path] = profile_.declaration(location);
    if (!parameters.empty()) text += R"(,"parameters":)" + json_string(parameters);
    if (!path.empty()) text += R"(,"source":)" + json_string(path.substr(path.rfind('/') + 1));
    return text;
  }

  TextWriter out_;
  Profile profile_;
  Payloads payloads_;
  NamedStacks tree_;
  StringTable pieces_;  // Of JSON, each made once.
  Memo events_, threads_, locations_;
};

}  // namespace
}  // namespace perfhost::samples

PERFHOST_PLUGIN(
    perfhost::format<perfhost::samples::OneRecording<perfhost::samples::JsonLinesWriter>>(
        "jsonl", "A line of JSON for each sample", ".jsonl,.ndjson"))

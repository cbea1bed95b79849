#pragma once

#include <map>

#include "support/custom_recording.hpp"
#include "support/trace_formats.hpp"

namespace perfhost::test {

// A recording of any tracepoints. Its kernel has `first`, `second` and the page allocator.
class KernelStory : public CustomRecording {
 public:
  static constexpr std::int64_t text = static_cast<std::int64_t>(0xffffffff81000000);
  static constexpr std::int64_t first = text + 0x100;
  static constexpr std::int64_t second = text + 0x200;
  static constexpr std::int64_t allocator = text + 0x310;
  static constexpr auto kallsyms =
      "ffffffff81000000 T _text\nffffffff81000100 T first\nffffffff81000200 T second\n"
      "ffffffff81000300 T __alloc_frozen_pages_noprof\nffffffff81000400 T last\n";

  using Formats = std::map<std::string, std::vector<FormatField>>;

  struct Hit {
    std::string event;
    int microseconds;  // After the first second.
    int cpu;
    std::map<std::string, std::int64_t> numbers;  // By field. The others are 0.
    std::map<std::string, std::string> texts = {};
    int tid = 5;
    std::vector<std::int64_t> stack = {};
  };

  explicit KernelStory(Formats formats, int page_size = 4096) : formats_(std::move(formats)) {
    std::vector<std::string> texts;
    for (const auto& [name, fields] : formats_) {
      event(name, {.type = PERF_TYPE_TRACEPOINT,
                   .config = texts.size(),
                   .sample_period = 1,
                   .sample_type = PERF_SAMPLE_CPU | PERF_SAMPLE_RAW | PERF_SAMPLE_CALLCHAIN});
      texts.push_back(format_text(
          name.substr(name.find(':') + 1), static_cast<int>(texts.size()), fields,
          name != "kmem:mm_page_alloc"
              ? "\"\""
              : R"("gfp_flags=%s", __print_flags(REC->gfp_flags, "|", {1, "GFP_KERNEL"}, {2, "__GFP_ZERO"}))"));
    }
    auto data = encoder_.tracing_data("kernel", texts);
    feature(1, data.replace(data.find(encoder_.number(4096, 4)), 4, encoder_.number(page_size, 4)));
    feature(14, encoder_.number(1, 4) + encoder_.number(0, 4) + words({0, 0}) +
                    encoder_.number(8, 4) + padded("0-1"));
    const auto start = static_cast<std::uint64_t>(text);
    record(PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL,
           words({UINT32_MAX, start, 0x1000, start}) + padded("[kernel.kallsyms]_text") +
               words({0, 0, 0, 100}));
  }

  void add(Hit hit) {
    const auto index = std::distance(formats_.begin(), formats_.find(hit.event));
    auto payload = encoder_.common(static_cast<int>(index), hit.tid);
    for (const auto& [declaration, size, is_signed] : formats_.at(hit.event)) {
      const auto word = declaration.substr(declaration.rfind(' ') + 1);
      const auto name = word.substr(0, word.find('['));
      const auto width = static_cast<std::size_t>(size);
      payload += word != name ? TraceEncoder::text(hit.texts[name], width)
                              : encoder_.number(hit.numbers[name], width);
    }
    payload.resize((payload.size() + 11) / 8 * 8 - 4);
    auto stack = words({hit.stack.size() + 1, PERF_CONTEXT_KERNEL});
    for (const std::int64_t frame : hit.stack) stack += encoder_.number(frame, 8);
    const auto tid = static_cast<std::uint64_t>(hit.tid);
    record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL,
           encoder_.number(100 + index, 8) +
               encoder_.number(hit.stack.empty() ? text : hit.stack[0], 8) +
               words({pair(tid, tid), nanoseconds(hit), static_cast<std::uint64_t>(hit.cpu)}) +
               stack + encoder_.number(std::ssize(payload), 4) + payload);
  }

 private:
  static std::uint64_t nanoseconds(const Hit& hit) {
    return 1'000'000'000 + 1000 * static_cast<std::uint64_t>(hit.microseconds);
  }

  Formats formats_;
  TraceEncoder encoder_;
};

}  // namespace perfhost::test

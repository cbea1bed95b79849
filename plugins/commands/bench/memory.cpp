// The speed of copying and filling memory, by several methods.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <perfhost/suggest.hpp>
#include <span>

#include "benchmark.hpp"
#include "perf/counter.hpp"
#include "support/units.hpp"

namespace perfhost::bench {
namespace {

constexpr char filler = 'x';

struct Method {
  std::string_view name;
  std::string_view summary;
  void (*write)(char* to, const char* from, std::size_t size);  // A fill ignores `from`.
};

void libc_copy(char* to, const char* from, std::size_t size) { std::memcpy(to, from, size); }
void libc_fill(char* to, const char* /*from*/, std::size_t size) { std::memset(to, filler, size); }

#ifdef __x86_64__
using Word = std::uint64_t;
constexpr Word filler_word = 0x0101010101010101 * Word{filler};

void copy_bytes(char* to, const char* from, std::size_t size) {
  asm volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

void copy_words(char* to, const char* from, std::size_t size) {
  std::size_t words = size / sizeof(Word);
  asm volatile("rep movsq" : "+D"(to), "+S"(from), "+c"(words) : : "memory");
  copy_bytes(to, from, size % sizeof(Word));
}

// The words are volatile so that the compiler makes neither vectors nor a call of the loop.
void copy_unrolled(char* to, const char* from, std::size_t size) {
  constexpr std::size_t step = 4 * sizeof(Word);
  for (; size >= step; size -= step, to += step, from += step) {
    const auto* source = reinterpret_cast<const volatile Word*>(from);
    auto* target = reinterpret_cast<volatile Word*>(to);
    const std::array<Word, 4> words = {source[0], source[1], source[2], source[3]};
#pragma GCC unroll 4
    for (std::size_t index = 0; index < 4; ++index) target[index] = words[index];
  }
  libc_copy(to, from, size);
}

void fill_bytes(char* to, const char* /*from*/, std::size_t size) {
  asm volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(filler) : "memory");
}

void fill_words(char* to, const char* from, std::size_t size) {
  std::size_t words = size / sizeof(Word);
  asm volatile("rep stosq" : "+D"(to), "+c"(words) : "a"(filler_word) : "memory");
  fill_bytes(to, from, size % sizeof(Word));
}

void fill_unrolled(char* to, const char* from, std::size_t size) {
  constexpr std::size_t step = 8 * sizeof(Word);
  for (; size >= step; size -= step, to += step) {
    auto* target = reinterpret_cast<volatile Word*>(to);
#pragma GCC unroll 8
    for (std::size_t index = 0; index < 8; ++index) target[index] = filler_word;
  }
  libc_fill(to, from, size);
}
#endif

constexpr auto copy_methods = std::to_array<Method>({
    {"default", "the C library's memcpy", libc_copy},
#ifdef __x86_64__
    {"x86-64-unrolled", "a loop of 64-bit moves", copy_unrolled},
    {"x86-64-movsq", "rep movsq", copy_words},
    {"x86-64-movsb", "rep movsb", copy_bytes},
#endif
});

constexpr auto fill_methods = std::to_array<Method>({
    {"default", "the C library's memset", libc_fill},
#ifdef __x86_64__
    {"x86-64-unrolled", "a loop of 64-bit stores", fill_unrolled},
    {"x86-64-stosq", "rep stosq", fill_words},
    {"x86-64-stosb", "rep stosb", fill_bytes},
#endif
});

std::string speed_text(double bytes_a_second) {
  const std::array units = {"bytes", "KB", "MB", "GB"};
  std::size_t unit = 0;
  for (; bytes_a_second >= 1024 && unit + 1 < units.size(); ++unit) bytes_a_second /= 1024;
  return fmt::format(" {:14f} {}/sec\n", bytes_a_second, units[unit]);
}

kernel::Counter count_cycles() {
  perf_event_attr attributes{.type = PERF_TYPE_HARDWARE,
                             .size = sizeof(perf_event_attr),
                             .config = PERF_COUNT_HW_CPU_CYCLES,
                             .read_format = kernel::reading_format};
  attributes.exclude_kernel = 1;
  try {
    return {attributes, {.tid = 0}};
  } catch (const std::system_error& error) {
    throw Error(fmt::format("--cycles needs a counter of cycles: {}. 'perfhost doctor' says why",
                            error.what()));
  }
}

class Memory : public Benchmark {
 public:
  Memory(std::string name, std::span<const Method> methods)
      : name_(std::move(name)), methods_(methods) {}

  std::string name() const override { return name_; }

  void declare(Options& options) override {
    options.on_value("size,s", "SIZE", "The size of the buffer, in B, KB, MB or GB (default: 1MB)",
                     [this](std::string_view text) {
                       size_ = parse_size(text, 1);
                       size_text_ = text;
                     });
    options.on_value("function,f", "NAME", "The method: all (default), or one that 'help' lists",
                     [this](std::string_view text) { choose(text); });
    declare_count(options, "nr_loops,l", passes_, "Passes over the buffer (default: 1)");
    options.flag("cycles,c", counts_cycles_, "Measure cycles, not time");
  }

  void run_round(Report& report) override {
    for (const auto& method : methods_) {
      if (chosen_ == "help") report.say(fmt::format("  {:18}{}\n", method.name, method.summary));
      if (chosen_ == "all" || chosen_ == method.name) measure(method, report);
    }
  }

 private:
  void choose(std::string_view typed) {
    std::vector<std::string> known = {"all", "help"};
    for (const auto& method : methods_) known.emplace_back(method.name);
    if (std::ranges::count(known, typed) == 0)
      throw Error(unknown_name_message("function", typed, known));
    chosen_ = typed;
  }

  void measure(const Method& method, Report& report) const {
    const bool copies = methods_.data() == copy_methods.data();
    require_memory(static_cast<double>(size_) * (copies ? 2 : 1));
    const auto cycles = counts_cycles_ ? std::optional(count_cycles()) : std::nullopt;
    report.say(fmt::format("# function '{}' ({})\n", method.name, method.summary));
    report.say(fmt::format("# Copying {} bytes ...\n\n", size_text_), "");

    const std::vector<char> source(copies ? size_ : 0, filler);
    std::vector<char> target(size_);
    method.write(target.data(), source.data(), size_);
    const auto read_cycles = [&] { return cycles->read().value_or(kernel::Reading{}).value; };
    const std::uint64_t first_cycle = cycles ? read_cycles() : 0;
    const auto start = Clock::now();
    for (unsigned pass = 0; pass < passes_; ++pass)
      method.write(target.data(), source.data(), size_);
    const double seconds = seconds_since(start);
    const std::uint64_t last_cycle = cycles ? read_cycles() : 0;
    if (std::ranges::count(target, filler) != std::ssize(target))
      throw Error(fmt::format("'{}' left part of the buffer unwritten", method.name));

    const double bytes = static_cast<double>(size_) * passes_;
    const double value =
        cycles ? static_cast<double>(last_cycle - first_cycle) / bytes : bytes / seconds;
    report.say(cycles ? fmt::format(" {:14f} cycles/byte\n", value) : speed_text(value),
               fmt::format("{:f}\n", value));
    report.add_figure(std::string(method.name), value, cycles ? "cycles/byte" : "bytes/s");
  }

  std::string name_;
  std::span<const Method> methods_;
  std::string chosen_ = "all";
  std::size_t size_ = 1 << 20;
  std::string size_text_ = "1MB";
  unsigned passes_ = 1;
  bool counts_cycles_ = false;
};

}  // namespace

std::unique_ptr<Benchmark> make_mem_memcpy() {
  return std::make_unique<Memory>("mem/memcpy", copy_methods);
}

std::unique_ptr<Benchmark> make_mem_memset() {
  return std::make_unique<Memory>("mem/memset", fill_methods);
}

}  // namespace perfhost::bench

#include "call_printer.hpp"

#include <fmt/compile.h>

#include <perfhost/printer.hpp>

#include "argument_text.hpp"
#include "support/printable.hpp"

namespace perfhost::trace {
namespace {

constexpr std::size_t result_column = 103;
constexpr std::size_t frame_column = 39;

void append_milliseconds(std::uint64_t nanoseconds, int width, std::string& text) {
  const std::uint64_t microseconds = (nanoseconds + 500) / 1000;
  std::array<char, 32> digits;
  text.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{:{}}.{:03}"),
                                            microseconds / 1000, width - 4, microseconds % 1000));
}

}  // namespace

void CallPrinter::start_line(const Moment& moment, std::optional<std::uint64_t> duration) {
  const std::uint64_t zero = style_.whole_times ? 0 : first_time_.value_or(0);
  append_milliseconds(moment.time - std::min(zero, moment.time), 10, text_);
  text_ += " (";
  if (duration) append_milliseconds(*duration, 6, text_);
  text_ += duration ? " ms): " : "         ): ";
  if (style_.with_names) text_.append(recording_.catalog().threads[moment.thread].name) += '/';
  text_.append(fmt::format_int(moment.tid).c_str()) += ' ';
}

bool CallPrinter::print(const Call& call) {
  if (!is_deep_enough(call.start.stack, style_.kernel_frames)) return false;
  const std::size_t start = text_.size();
  start_line(call.start, call.duration);
  if (!call.has_entry) text_ += " ... [continued]: ";
  text_.append(call.type->name) += '(';
  if (call.has_entry) append_arguments(call, enums_, text_);
  text_ += ')';
  text_.resize(std::max(text_.size(), start + result_column), ' ');
  text_ += " = ";
  append_result(call, text_);
  text_ += '\n';
  append_stack(call.start.stack, style_.kernel_frames);
  return true;
}

bool CallPrinter::print(const Moment& moment, const tracepoints::Tracepoint& tracepoint,
                        std::string_view payload) {
  if (!is_deep_enough(moment.stack, true)) return false;
  start_line(moment, std::nullopt);
  text_ += fmt::format("{}:{}(", tracepoint.system(), tracepoint.name());
  for (const char byte : event_text(recording_.tracepoints(), tracepoint, payload,
                                    style_.event_form.value_or(EventForm::named),
                                    is_of_this_kernel_ ? &enums_ : nullptr)) {
    byte == '"' ? void(text_ += byte) : append_escaped({&byte, 1}, text_);
  }
  text_ += ")\n";
  append_stack(moment.stack, true);
  return true;
}

// Such as "/usr/lib/libc.so.6@0x1aba0". Memory that is of no file has its address for an offset.
std::string CallPrinter::place_text(const Fault& fault) {
  const auto& place = recording_.catalog().locations[fault.place];
  const auto& file = recording_.catalog().files[place.file];
  if (file.kind == PERFHOST_FILE_PROGRAM || file.kind == PERFHOST_FILE_LIBRARY)
    return fmt::format("{}@{:#x}", file.path, place.address);
  const bool is_named = file.kind == PERFHOST_FILE_UNKNOWN && file.path != "[unknown]";
  return fmt::format("{}{:#x}", is_named ? file.path + "@" : "", fault.address);
}

bool CallPrinter::print(const Fault& fault) {
  if (!is_deep_enough(fault.moment.stack, true)) return false;
  const auto code = recording_.catalog().locations[fault.code];
  const auto symbol = recording_.names().symbol(recording_.names().symbol_of(fault.code));
  start_line(fault.moment, 0);
  text_ += printable(fmt::format(
      "{}fault [{}] => {} ({})", fault.is_major ? "maj" : "min",
      symbol.is_unknown ? fmt::format("{:#x}", code.address)
                        : fmt::format("{}+{:#x}", symbol.name, code.address - symbol.start),
      place_text(fault), code.mode == PERFHOST_MODE_KERNEL ? "dk" : "d."));
  text_ += '\n';
  append_stack(fault.moment.stack, true);
  return true;
}

void CallPrinter::print_sample(const Moment& moment, std::string_view event, std::int32_t cpu) {
  text_ += fmt::format("{:>22} ", printable(event));
  append_milliseconds(moment.time, 10, text_);
  text_ +=
      fmt::format(" {} {}/{} [{}]\n", printable(recording_.catalog().threads[moment.thread].name),
                  moment.pid, moment.tid, cpu);
}

bool CallPrinter::is_deep_enough(StackId stack, bool with_kernel) {
  const auto& catalog = recording_.catalog();
  std::size_t frames = 0;
  for (; stack != no_stack && frames < style_.least_frames; stack = catalog.stacks[stack].caller) {
    const auto location = catalog.stacks[stack].label;
    if (with_kernel || catalog.locations[location].mode != PERFHOST_MODE_KERNEL)
      frames += frames_at(location).size();
  }
  return frames >= style_.least_frames;
}

const std::vector<std::string>& CallPrinter::frames_at(LocationId location) {
  auto& lines = frames_[location];
  if (!lines.empty()) return lines;
  auto& names = recording_.names();
  const auto [first, count] = names.expand_inlines(location);
  for (auto level = first; level < first + count; ++level) {
    const auto& symbol = names.symbol(names.symbol_of(level));
    const auto& place = recording_.catalog().locations[location];
    lines.push_back(fmt::format(
        "{:{}}{} ({})\n", "", frame_column,
        symbol.is_unknown ? fmt::format("[{:#x}]", place.address) : std::string(symbol.name),
        symbol.is_inlined ? "inlined" : recording_.catalog().files[place.file].path));
  }
  return lines;
}

void CallPrinter::append_stack(StackId stack, bool with_kernel) {
  const auto& catalog = recording_.catalog();
  for (std::uint32_t room = style_.most_frames; stack != no_stack && room != 0;
       stack = catalog.stacks[stack].caller) {
    const auto location = catalog.stacks[stack].label;
    if (!with_kernel && catalog.locations[location].mode == PERFHOST_MODE_KERNEL) continue;
    for (const auto& line : frames_at(location)) {
      text_ += line;
      if (--room == 0) break;
    }
  }
}

void CallPrinter::flush() {
  write_to(file_, text_);
  perfhost::flush(file_);
  text_.clear();
}

}  // namespace perfhost::trace

#include "engine/query/windows/window_file.hpp"

#include "abi/bytes.hpp"
#include "engine/symbols/store/zstd_frames.hpp"

namespace perfhost::windows {
namespace {

using kernel::ByteReader;
using kernel::ByteWriter;

constexpr std::string_view window_mark{"PHWINDOW\1"};
constexpr std::size_t largest_window = 1 << 30;

constexpr auto texts_of_frame = {&StoredFrame::function,    &StoredFrame::file,
                                 &StoredFrame::source,      &StoredFrame::parameters,
                                 &StoredFrame::declared_in, &StoredFrame::build_id};

void write_text(ByteWriter& out, std::string_view text) { out.u32(text.size()).append(text); }
std::string read_text(ByteReader& in) { return std::string(in.bytes(in.u32())); }

std::uint32_t read_index(ByteReader& in, std::size_t count) {
  const std::uint32_t index = in.u32();
  if (index >= count) throw kernel::MalformedData("an index is out of range");
  return index;
}

void write_frame(ByteWriter& out, const StoredFrame& frame) {
  for (const auto text : texts_of_frame) write_text(out, frame.*text);
  out.u64(frame.line).u64(frame.address).u32(frame.file_kind).u32(frame.mode).u32(frame.flags);
}

StoredFrame read_frame(ByteReader& in) {
  StoredFrame frame;
  for (const auto text : texts_of_frame) frame.*text = read_text(in);
  frame.line = in.u64();
  frame.address = in.u64();
  frame.file_kind = in.u32();
  frame.mode = in.u32();
  frame.flags = in.u32();
  return frame;
}

void write_series(ByteWriter& out, const Series& series) {
  write_text(out, series.event);
  write_text(out, series.unit);
  out.u32(series.labels.size());
  for (const auto& [name, value] : series.labels) {
    write_text(out, name);
    write_text(out, value);
  }
}

Series read_series(ByteReader& in) {
  Series series{read_text(in), read_text(in)};
  for (std::uint32_t left = in.u32(); left != 0; --left) {
    auto name = read_text(in);
    series.labels[std::move(name)] = read_text(in);
  }
  return series;
}

}  // namespace

std::string encode_window(const Window& window) {
  const auto& profile = window.profile;
  ByteWriter out;
  out.u64(window.id).u64(window.start).u64(window.end).u32(profile.frames.size());
  for (const auto& frame : profile.frames) write_frame(out, frame);
  out.u32(profile.stack_count());
  for (std::uint32_t index = 0; index < profile.stack_count(); ++index) {
    out.u32(profile.stack(index).size());
    for (const std::uint32_t frame : profile.stack(index)) out.u32(frame);
  }
  out.u32(profile.series.size());
  for (const auto& series : profile.series) write_series(out, series);
  out.u32(profile.sums.size());
  for (const auto& sum : profile.sums)
    out.u32(sum.series).u32(sum.stack).u64(sum.samples).u64(sum.period);
  return out.bytes();
}

Window decode_window(std::string_view bytes) {
  ByteReader in(bytes, kernel::ByteOrder::native);
  Window window{in.u64(), in.u64(), in.u64()};
  auto& profile = window.profile;
  for (std::uint32_t left = in.u32(); left != 0; --left) profile.frames.push_back(read_frame(in));
  for (std::uint32_t left = in.u32(); left != 0; --left) {
    for (std::uint32_t depth = in.u32(); depth != 0; --depth)
      profile.stack_frames.push_back(read_index(in, profile.frames.size()));
    profile.stack_offsets.push_back(profile.stack_frames.size());
  }
  for (std::uint32_t left = in.u32(); left != 0; --left) profile.series.push_back(read_series(in));
  for (std::uint32_t left = in.u32(); left != 0; --left) {
    profile.sums.push_back({.series = read_index(in, profile.series.size()),
                            .stack = read_index(in, profile.stack_count()),
                            .samples = in.u64(),
                            .period = in.u64()});
  }
  if (!in.rest().empty()) throw kernel::MalformedData("there are bytes after the window");
  return window;
}

std::string pack_window(const Window& window) {
  return std::string(window_mark) + embedded::deflate_frame(encode_window(window), 1);
}

Window unpack_window(std::string_view file) {
  if (!file.starts_with(window_mark))
    throw std::runtime_error("it is damaged, or needs a newer perfhost");
  file.remove_prefix(window_mark.size());
  try {
    return decode_window(embedded::inflate_frame(file, largest_window));
  } catch (const std::runtime_error&) {
    throw std::runtime_error("it is damaged");
  }
}

}  // namespace perfhost::windows

// The input is the memory of a process of CPython. It goes through the walk that BPF makes, and
// then through all that the unwinder reads.
#include <algorithm>
#include <cstring>

#include "engine/capture/interpreters/list_plan.hpp"
#include "engine/capture/interpreters/list_reader.hpp"
#include "engine/capture/interpreters/listed_codes.hpp"
#include "targets.hpp"
#include "unwinders/python/code_object.hpp"
#include "unwinders/python/placement.hpp"
#include "unwinders/python/scopes.hpp"

namespace perfhost::fuzz {
namespace {

constexpr std::uint64_t python_thread = 0x7000;

// The first byte is the release, and _PyRuntime is at address 8.
std::string python_image(int minor) {
  const auto layout = python::layout_of(minor, {}).value_or(python::Layout());
  std::string memory(1280, '\0');
  const auto put = [&](std::uint64_t address, std::uint64_t word) {
    std::memcpy(&memory[address], &word, sizeof(word));
  };
  constexpr std::uint64_t interpreter = 64;
  constexpr std::uint64_t thread = 160;
  constexpr std::uint64_t cframe = 352;
  constexpr std::uint64_t frame = 384;
  constexpr std::uint64_t outer = 512;
  constexpr std::uint64_t code = 640;
  constexpr std::uint64_t name = 848;
  constexpr std::uint64_t lines = 960;
  put(0, static_cast<std::uint64_t>(minor));
  put(8 + layout.first_interpreter, interpreter);
  put(interpreter + layout.first_thread, thread);
  put(thread + layout.thread_id, python_thread);
  put(thread + layout.first_frame, minor >= 11 ? cframe : frame);
  put(cframe + layout.frame_in_cframe, frame);
  put(frame + layout.previous_frame, outer);
  for (const auto each : {frame, outer}) {
    put(each + layout.code, code);
    put(each + layout.instruction, minor >= 11 ? code + layout.bytecode + 4 : 2);
  }
  put(code + (layout.first_line & ~7U), std::uint64_t{10} << layout.first_line % 8 * 8);
  put(code + layout.name, name);
  put(code + layout.path, name);
  put(code + layout.line_table, lines);
  put(name + layout.size, 5);
  put(name + layout.string_state, 0x64);
  memory.replace(name + layout.ascii_start, 5, "serve");
  put(lines + layout.size, 6);
  memory.replace(lines + layout.bytes_start, 6,
                 minor >= 11 ? "\xe9\x02\xdb\x01\x02\xf8" : "\x02\x01\x08\x01\x04\xff");
  return memory;
}

void place_python_frames(const python::Layout& layout,
                         std::span<const perfhost_listed_frame> frames, std::string_view memory) {
  const auto byte = [&](std::size_t index) {
    return 8U * static_cast<std::uint8_t>(memory[index]);
  };
  const auto natives = std::to_array<perfhost_native_frame>(
      {{byte(1), byte(2), byte(3)}, {8, 256, 512}, {byte(4), byte(5), byte(6)}});
  const perfhost_listed_stack stack{
      .size = sizeof(stack),
      .frames = frames.data(),
      .frame_count = frames.size(),
      .native_frames = natives.data(),
      .native_count = natives.size() - byte(7) / 8 % 4,
      .is_whole = byte(7) & 128,
      .read_word = [](void*, std::uint64_t, std::uint64_t*) { return 0; }};
  const auto places = python::place_frames(layout, {0, 64}, &stack);
  if (places.size() != frames.size() || !std::ranges::is_sorted(places) ||
      (!places.empty() && places.back() > stack.native_count))
    std::abort();
}

}  // namespace

bool read_python_memory(std::string_view input) {
  const auto layout = input.size() > 8 ? python::layout_of(input[0] & 15, {}) : std::nullopt;
  const auto plan = layout ? capture::plan_of(python::frame_list_of(*layout, 8), 0) : std::nullopt;
  if (!layout || !plan) return false;
  // A page is readable as a whole.
  auto memory = std::string(input);
  memory.resize((memory.size() + 4095) / 4096 * 4096);
  const auto read = [&](std::uint64_t address, std::span<char> buffer) {
    return address <= memory.size() &&
           memory.copy(buffer.data(), buffer.size(), address) == buffer.size();
  };
  const auto entries =
      capture::ListReader{*plan, read, [](std::uint64_t) { return true; }}.frames(python_thread);
  const std::array<std::string_view, 1> runs = {entries};
  capture::ListedCodes codes;
  codes.take_from(runs);

  std::vector<perfhost_listed_frame> frames;
  bool has_line = false;
  capture::for_each_entry(runs, [&](std::uint64_t kind, std::string_view body) {
    if (kind != LIST_FRAME) return;
    const auto entry = capture::body_of_entry<list_frame>(body);
    auto& frame = frames.emplace_back(perfhost_listed_frame{.address = entry.address});
    std::ranges::copy(entry.words, frame.words);
    const auto code = codes.find(entry.code_id);
    if (!code || frames.size() > 16) return;
    frame.code = &code->flat;
    const auto parsed = python::CodeObject::parse(*layout, code->flat);
    const auto line = parsed ? parsed->line_of(*layout, frame) : 0;
    has_line = has_line || (parsed && parsed->name == "serve" && line > 10);
  });
  place_python_frames(*layout, frames, input);
  return has_line;
}

Seeds python_memory_seeds() {
  return {python_image(8), python_image(10), python_image(11), python_image(12)};
}

bool parse_python_source(std::string_view input) {
  const python::Scopes scopes(input);
  bool has_scope = false;
  for (std::uint32_t line = 0; line < 12; ++line) {
    for (const std::string_view name : {"ring", "<lambda>"}) {
      const auto qualified = scopes.qualify(name, line);
      if (!qualified.ends_with(name)) std::abort();
      has_scope = has_scope || qualified == "Shop.ring";
    }
  }
  return has_scope;
}

Seeds python_source_seeds() {
  return {
      "class Shop(\n  Base):\n  '''a\ndef b(): \\''' '''\n  @c  # (\n  async def ring(self): \\\n"
      "    pass\n  d = lambda: \"e\"\n",
      "\xef\xbb\xbf"
      "class Shop:\r\n\tdef ring(self):\r\n\t\treturn [a for a in b]\r\n"};
}

}  // namespace perfhost::fuzz

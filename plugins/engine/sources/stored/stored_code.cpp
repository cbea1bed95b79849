#include "engine/sources/stored/stored_code.hpp"

#include <boost/algorithm/hex.hpp>
#include <charconv>
#include <utility>

#include "engine/sources/records/cut_marks.hpp"
#include "engine/sources/records/mapped_files.hpp"
#include "engine/symbols/elf/elf_binary.hpp"
#include "engine/symbols/symbol_sources.hpp"
#include "support/printable.hpp"

namespace perfhost::sources {
namespace {

constexpr std::size_t most_inlined_frames = UINT16_MAX / 2;

std::string bytes_of_build_id(std::string_view digits) try {
  return boost::algorithm::unhex(std::string(digits));
} catch (const boost::algorithm::hex_decode_error&) {
  return {};
}

// As a recording names it.
std::string short_name_of(const StoredFrame& frame) {
  auto name = base_name(frame.file);
  if (frame.file_kind == PERFHOST_FILE_KERNEL && name.find(".ko") != std::string::npos)
    return "[" + module_name(name) + "]";
  constexpr std::string_view map_start = "perf-";
  std::int32_t pid = 0;
  if (frame.file_kind == PERFHOST_FILE_JIT && name.starts_with(map_start) &&
      std::string_view(
          std::from_chars(name.data() + map_start.size(), name.data() + name.size(), pid).ptr) ==
          ".map")
    return name_of_jit(pid);
  return frame.file.starts_with('[') ? frame.file : name;
}

}  // namespace

StoredCode::StoredCode(const StoredProfile& answer, model::SampleSource& source)
    : answer_(answer),
      source_(source),
      by_frame_(answer.frames.size(), LocationId::none()),
      entries_(answer.stack_count()) {
  for (const auto& frame : answer.frames)
    is_inlined_.push_back((frame.flags & PERFHOST_STORED_INLINED) != 0 && !frame.function.empty());
}

FileId StoredCode::file_of(const StoredFrame& frame) {
  const bool is_cut = (frame.flags & PERFHOST_STORED_CUT) != 0;
  const std::string& path = is_cut ? frame.function : frame.file;
  if (path.empty() || path == "[unknown]") return unknown_file;
  auto& files = source_.catalog().files;
  const auto [entry, is_new] = files_.try_emplace({path, frame.build_id}, files.next_id());
  if (!is_new) return entry->second;

  model::File file{printable(path), printable(is_cut ? path : short_name_of(frame)), nullptr,
                   frame.file_kind <= PERFHOST_FILE_JIT ? frame.file_kind : 0,
                   bytes_of_build_id(frame.build_id)};
  if (is_cut) file.cut = cut_of_mark(path);
  file.is_added = file.kind == PERFHOST_FILE_JIT && path.starts_with('[');
  file.was_hit = true;
  // This machine may have names that the host lacked. Only a build id shows that they are right.
  if (!file.build_id.empty() &&
      (file.kind == PERFHOST_FILE_PROGRAM || file.kind == PERFHOST_FILE_LIBRARY)) {
    source_.origin().sources->prepare_for(file.kind);
    file.binary = std::make_unique<symbols::ElfBinary>(symbols::RecordedFile{path, file.build_id},
                                                       source_.origin());
  }
  return files.add(std::move(file));
}

// The last frame holds the others.
LocationId StoredCode::add_location(std::span<const std::uint32_t> frames) {
  const auto& holder = answer_.frames[frames.back()];
  model::Location location{
      holder.address, file_of(holder),
      static_cast<std::uint8_t>(holder.mode <= PERFHOST_MODE_GUEST_USER ? holder.mode : 0)};
  if (holder.function.empty() && frames.size() == 1) return source_.catalog().intern(location);
  auto*& places = places_[location.file];
  if (places == nullptr) {
    auto made = std::make_unique<symbols::StoredPlaces>();
    places = made.get();
    auto& file = source_.catalog().files[location.file];
    file.fallback = std::exchange(file.binary, std::move(made));
  }
  std::vector<const StoredFrame*> functions;
  for (const std::uint32_t frame : frames) functions.push_back(&answer_.frames[frame]);
  location.address = places->add(functions);
  return source_.catalog().intern(location);
}

LocationId StoredCode::location_of(std::span<const std::uint32_t> frames) {
  LocationId* known = &by_frame_[frames.back()];
  if (frames.size() > 1) {
    std::uint32_t node = CallTree::root;
    for (std::size_t index = frames.size(); index-- != 0;)
      node = inlinings_.callee(node, frames[index]);
    by_inlining_.resize(inlinings_.size(), LocationId::none());
    known = &by_inlining_[node];
  }
  return *known != no_id ? *known : *known = add_location(frames);
}

StoredCode::Entry StoredCode::at(std::uint32_t stack) {
  auto& entry = entries_[stack];
  if (entry.location != no_id) return entry;
  const auto& settings = source_.settings();
  const std::size_t most_frames = settings.stacks ? std::max(settings.most_frames, 1U) : 1;
  path_.clear();
  for (auto frames = answer_.stack(stack); !frames.empty() && path_.size() < most_frames;) {
    std::size_t count = 1;
    while (count < std::min(frames.size(), most_inlined_frames) && is_inlined_[frames[count - 1]])
      ++count;
    path_.push_back(location_of(frames.first(count)));
    frames = frames.subspan(count);
  }
  auto& catalog = source_.catalog();
  if (path_.empty()) path_.push_back(catalog.intern({.mode = PERFHOST_MODE_USER}));
  entry.location = path_.front();
  for (std::size_t depth = settings.stacks ? path_.size() : 0; depth-- != 0;)
    entry.stack = catalog.stacks.callee(entry.stack, path_[depth]);
  return entry;
}

}  // namespace perfhost::sources

#include "engine/sources/imported/importers.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>

#include "abi/bytes.hpp"
#include "engine/perfdata/format.hpp"

namespace perfhost::sources {

namespace {

constexpr std::size_t start_size = 64 << 10;
constexpr std::size_t largest_content = 1 << 30;
constexpr std::string_view gzip_magic = "\x1f\x8b";

bool is_perf_data(std::string_view start) {
  const auto has_magic = [&](kernel::ByteOrder order) {
    return kernel::load<std::uint64_t>(start.data(), order) == perfdata::magic;
  };
  return start.size() == sizeof(perfdata::magic) &&
         (has_magic(kernel::ByteOrder::native) || has_magic(kernel::ByteOrder::swapped) ||
          start == perfdata::first_version_magic);
}

class Gunzip {
 public:
  explicit Gunzip(std::string_view packed) {
    constexpr int with_gzip_header = 16 + MAX_WBITS;
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
    stream_.avail_in = static_cast<uInt>(packed.size());
    if (inflateInit2(&stream_, with_gzip_header) != Z_OK) throw std::bad_alloc();
  }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&stream_); }

  // Returns how much it has filled, which is less than all only at the end or at damage.
  std::size_t fill(std::span<char> space) {
    stream_.next_out = reinterpret_cast<Bytef*>(space.data());
    stream_.avail_out = static_cast<uInt>(space.size());
    while (stream_.avail_out != 0 && status_ == Z_OK) {
      status_ = inflate(&stream_, Z_NO_FLUSH);
      // Files that were joined are one.
      if (status_ == Z_STREAM_END && stream_.avail_in != 0 && *stream_.next_in != 0)
        status_ = inflateReset(&stream_);
    }
    return space.size() - stream_.avail_out;
  }

  std::string_view problem() const {
    return status_ == Z_STREAM_END ? "" : status_ == Z_BUF_ERROR ? "is cut short" : "is damaged";
  }

 private:
  z_stream stream_{};
  int status_ = Z_OK;
};

[[noreturn]] void refuse_size(const perfdata::Input& input) {
  throw Error(input.name + " holds over 1 GiB, the limit for a profile that is imported");
}

// The first pass only measures, so that a small file cannot take much memory.
std::string unpack(const perfdata::Input& input, std::string_view packed) {
  std::string content(start_size, '\0');
  Gunzip measuring(packed);
  std::size_t size = 0;
  while (const std::size_t count = measuring.fill(content)) {
    size += count;
    if (size > largest_content) refuse_size(input);
  }
  if (!measuring.problem().empty())
    throw Error(fmt::format("{}: its gzip data {}", input.name, measuring.problem()));
  content.resize(size);
  Gunzip(packed).fill(content);
  return content;
}

}  // namespace

std::optional<Importer> Importer::find(const Host& host, perfdata::Input& input) {
  if (is_perf_data(input.peek(sizeof(perfdata::magic)))) return std::nullopt;
  auto start = input.peek(start_size);
  const bool is_packed = start.starts_with(gzip_magic);
  if (is_packed) {
    const auto packed = std::exchange(start, std::string(start_size, '\0'));
    start.resize(Gunzip(packed).fill(start));
  }
  std::optional<Importer> best;
  std::uint32_t best_verdict = PERFHOST_CONTENT_FOREIGN;
  for (const auto& provider : host.providers()) {
    if (provider.interface_id != std::string_view(PERFHOST_IMPORTER_1) ||
        provider.problem != nullptr || start.empty())
      continue;
    Importer importer{host.load<perfhost_importer>(PERFHOST_IMPORTER_1, provider.name)};
    if (importer.table.recognise == nullptr) importer.fail("it lacks a required function");
    if (const std::uint32_t verdict = importer.table.recognise(borrow(start));
        verdict > best_verdict) {
      best = std::move(importer);
      best_verdict = verdict;
    }
  }
  if (best || !is_packed) return best;
  read_content(input);  // Damage is the likelier cause, and this names it.
  throw Error(input.name + " is gzipped, and no importer knows its content");
}

std::string read_content(perfdata::Input& input) {
  if (input.size > largest_content) refuse_size(input);
  auto bytes = input.seekable ? input.peek(input.size) : std::move(input.peeked);
  for (std::string more(start_size, '\0'); !input.seekable;) {
    const std::size_t count = input.file.read(more);
    if (count == 0) break;
    if (bytes.append(more, 0, count).size() > largest_content) refuse_size(input);
  }
  return bytes.starts_with(gzip_magic) ? unpack(input, bytes) : bytes;
}

}  // namespace perfhost::sources

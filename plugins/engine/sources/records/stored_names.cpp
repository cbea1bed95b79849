#include "engine/sources/records/stored_names.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <utility>

#include "engine/perfdata/feature_update.hpp"
#include "engine/symbols/store/embedded_format.hpp"
#include "engine/symbols/store/embedded_symbols.hpp"

namespace perfhost::sources {

constexpr auto jit_log_feature = perfdata::Feature::jit_log;

StoredNames::StoredNames(const Host& host, perfdata::Reader* reader, model::Catalog& catalog,
                         const model::ReadSettings& settings)
    : host_(host),
      reader_(reader),
      catalog_(catalog),
      is_whole_(reader == nullptr || !reader->metadata().is_pipe_format),
      is_watched_(settings.is_watched) {
  if (reader == nullptr) return;
  // Somebody may await ordered samples. A second tells a stored recording from one being made.
  if (settings.ordered_samples) patience_ = std::chrono::seconds(1);
  const auto section = [&](perfdata::Feature feature) {
    return is_whole_ ? read_feature(reader->input(), reader->metadata(), feature).value_or("")
                     : std::string(reader->carried(feature));
  };
  load_symbols(section(perfdata::Feature::embedded_symbols));
  load_jit_log(section(jit_log_feature));
  if (is_whole_) load_simpleperf_symbols();
}

void StoredNames::load_simpleperf_symbols() try {
  simpleperf_.emplace(reader_->input(), reader_->metadata());
} catch (const std::runtime_error& error) {
  host_.warn(fmt::format("the symbols that simpleperf stored in {} are not used: {}",
                         reader_->input().name, error.what()));
}

void StoredNames::load_symbols(std::string_view section) try {
  if (section.empty() || std::exchange(has_symbols_, true)) return;
  catalog_.embedded_symbols = std::make_shared<embedded::Symbols>(section);
} catch (const std::runtime_error& error) {
  host_.warn(fmt::format("the symbols embedded in {} are not used: {}", reader_->input().name,
                         error.what()));
}

void StoredNames::load_jit_log(std::string_view section) try {
  if (section.size() <= jit_log_size_) return;
  jit_log_size_ = section.size();
  jit_log_.read(section);
} catch (const std::runtime_error& error) {
  jit_log_size_ = SIZE_MAX;
  host_.warn(fmt::format("some names of JIT code in {} are not used: {}", reader_->input().name,
                         error.what()));
}

bool StoredNames::read_on() {
  const std::size_t size_before = jit_log_size_;
  const auto load_from = [this](const perfdata::Reader& reader) {
    load_symbols(reader.carried(perfdata::Feature::embedded_symbols));
    load_jit_log(reader.carried(jit_log_feature));
  };
  if (const auto& input = reader_->input(); input.seekable) {
    kernel::FileDescriptor again(fcntl(input.file.get(), F_DUPFD_CLOEXEC, 0));
    if (!again) kernel::throw_errno("cannot read " + input.name);
    perfdata::Reader whole({.name = input.name,
                            .file = std::move(again),
                            .seekable = true,
                            .size = input.size,
                            .in_stored_order = true});
    while (!whole.next().empty()) {
    }
    load_from(whole);
    is_whole_ = true;
  } else {
    reader_->look_ahead(patience_);
    load_from(*reader_);
  }
  follows_pipe_ = !is_whole_ && jit_log_size_ != 0;
  return jit_log_size_ != size_before;
}

void StoredNames::await_symbols() {
  if (!is_whole_ && !has_symbols_) read_on();
}

std::span<const embedded::JitLogEntry> StoredNames::jit_log(const embedded::JitLogKey& key) {
  // The recorder notes a JIT before the record that shows it, so other pipes are never waited for.
  if (!is_whole_ && !reader_->carried(jit_log_feature).empty()) {
    // A jitdump file is mostly written in large pieces, and so long after its code has run.
    if (patience_ && !key.dump_path.empty() && !is_watched_) patience_.reset();
    read_on();
  }
  return jit_log_.entries_of(key);
}

}  // namespace perfhost::sources

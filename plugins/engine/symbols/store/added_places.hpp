#pragma once

#include <mutex>

#include "engine/symbols/dwarf/source_stamp.hpp"
#include "engine/symbols/store/named_places.hpp"
#include "engine/symbols/store/script_finder.hpp"

namespace perfhost::symbols {

// The frames that one unwinder has added to a recording. They come as it is read, so any thread
// may ask while one adds.
class AddedPlaces final : public Binary {
 public:
  // A source file that has changed since that date may not be what ran.
  AddedPlaces(ScriptFinder finder, std::int64_t recorded)
      : finder_(std::move(finder)), stamp_{.built = recorded} {}

  std::uint64_t add(const NamedPlaces::Name& name) {
    const std::scoped_lock lock(mutex_);
    return places_.add({&name, 1});
  }

  std::optional<Function> function_at(std::uint64_t address) override {
    const std::scoped_lock lock(mutex_);
    return places_.function_at(address);
  }

  SourceLine line_at(std::uint64_t address) override {
    const std::scoped_lock lock(mutex_);
    return places_.line_at(address);
  }

  const SourceStamp* source_stamp(std::uint64_t /*address*/, std::string_view /*path*/) override {
    return &stamp_;
  }

  std::string_view find_source(std::string_view path) override {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = sources_.try_emplace(std::string(path));
    if (is_new) entry->second = finder_.find(entry->first);
    return entry->second;
  }

  std::string why_no_code() const override { return "an unwinder added it, with no machine code"; }
  Search search() const override { return {.used = {"the recording"}}; }

 private:
  std::mutex mutex_;
  NamedPlaces places_;
  ScriptFinder finder_;
  SourceStamp stamp_;
  std::map<std::string, std::string> sources_;
};

}  // namespace perfhost::symbols

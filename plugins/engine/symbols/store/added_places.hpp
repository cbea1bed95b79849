#pragma once

#include <mutex>

#include "engine/symbols/store/named_places.hpp"

namespace perfhost::symbols {

// The frames that one unwinder has added to a recording. They come as it is read, so any thread
// may ask while one adds.
class AddedPlaces final : public Binary {
 public:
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

  std::string why_no_code() const override { return "an unwinder added it, with no machine code"; }
  Search search() const override { return {.used = {"the recording"}}; }

 private:
  std::mutex mutex_;
  NamedPlaces places_;
};

}  // namespace perfhost::symbols

#pragma once

#include <map>
#include <perfhost/stored_profile.hpp>

#include "engine/model/sample_source.hpp"
#include "engine/symbols/store/stored_places.hpp"

namespace perfhost::sources {

// Enters the frames and stacks of a store's answer in a catalog. The answer must outlive it.
class StoredCode {
 public:
  StoredCode(const StoredProfile& answer, model::SampleSource& source);

  struct Entry {
    LocationId location = LocationId::none();  // The innermost.
    StackId stack = no_stack;
  };
  Entry at(std::uint32_t stack);

 private:
  FileId file_of(const StoredFrame& frame);
  LocationId add_location(std::span<const std::uint32_t> frames);
  LocationId location_of(std::span<const std::uint32_t> frames);

  const StoredProfile& answer_;
  model::SampleSource& source_;
  std::vector<bool> is_inlined_;  // By frame.
  std::map<std::pair<std::string_view, std::string_view>, FileId> files_;
  std::map<FileId, symbols::StoredPlaces*> places_;
  std::vector<LocationId> by_frame_;  // Where nothing is inlined in it.
  CallTree inlinings_;                // Of frames, from the one that holds the others.
  std::vector<LocationId> by_inlining_;
  std::vector<Entry> entries_;  // By stack.
  std::vector<LocationId> path_;
};

}  // namespace perfhost::sources

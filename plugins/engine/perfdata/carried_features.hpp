// perf stops at a feature that it does not know in a pipe, but skips EVENT_TYPE records, which
// nothing has written since 2013. So a pipe carries our own features in those, in pieces.
#pragma once

#include <map>
#include <string>

#include "abi/records.hpp"
#include "engine/perfdata/format.hpp"

namespace perfhost::perfdata {

// Records that add these bytes to the feature.
std::string carry(Feature feature, std::string_view bytes, kernel::ByteOrder order);

class CarriedFeatures {
 public:
  static bool is_piece(kernel::Record record);

  // Ignores any other record. Throws MalformedData.
  void accept(kernel::Record record);
  // Without an addition whose last piece has not come.
  std::string_view content(Feature feature) const;

 private:
  struct Content {
    std::string bytes;
    std::size_t whole_size = 0;
  };

  std::map<Feature, Content> features_;
};

}  // namespace perfhost::perfdata

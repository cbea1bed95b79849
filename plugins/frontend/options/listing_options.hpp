#pragma once

#include <perfhost/options.hpp>

#include "engine/model/read_settings.hpp"
#include "engine/query/annotation/listing_style.hpp"

namespace perfhost::frontend {

// The options and settings that shape the listing of a function, in text or on a screen.
class ListingOptions : public annotation::ListingStyle {
 public:
  // Each does what the one before does, and more. The last has letters that `report` and `top`
  // have other uses for.
  void declare_settings(Options& options);
  void declare_code(Options& options, const std::string& ending = "");  // It ends each help.
  void declare_all(Options& options);

  // Call once the options are applied. Throws UsageError.
  void settle(const model::ReadSettings& reading);

 private:
  std::optional<bool> samples_;
  std::optional<bool> period_;
};

}  // namespace perfhost::frontend

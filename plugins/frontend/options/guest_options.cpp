#include "frontend/options/guest_options.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <perfhost/suggest.hpp>

namespace perfhost::frontend {

symbols::Side parse_side(std::string_view text) {
  if (boost::iequals(text, "host")) return symbols::Side::host;
  if (boost::iequals(text, "guest")) return symbols::Side::guest;
  if (boost::iequals(text, "both")) return symbols::Side::both;
  throw Error(unknown_name_message("side", text, {"host", "guest", "both"}));
}

void declare_guest_files(Options& options, symbols::SearchPaths& paths) {
  for (const auto& each : guest_file_options) {
    options.value(each.name, paths.*each.path, std::string(each.value_name),
                  std::string(each.help));
    options.default_from(std::string(each.setting));
  }
}

void declare_guest_side(Options& options, symbols::Side& side) {
  options.on_value("guest-side", "SIDE", std::string(guest_side_help),
                   [&side](std::string_view text) { side = parse_side(text); });
  options.default_from("guest.side");
}

}  // namespace perfhost::frontend

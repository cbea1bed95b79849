#include "symbols/printable.hpp"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>

namespace perfhost::symbols {

std::string printable(std::string name) {
  if (std::ranges::all_of(name, [](char letter) { return letter >= ' ' && letter <= '~'; }))
    return name;
  auto characters = boost::locale::conv::utf_to_utf<char32_t>(name);
  std::ranges::replace_if(
      characters, [](char32_t each) { return each < U' ' || (each >= 0x7f && each < 0xa0); }, U'?');
  return boost::locale::conv::utf_to_utf<char>(characters);
}

}  // namespace perfhost::symbols

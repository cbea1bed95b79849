#include "engine/query/grouping/chain_style.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>
#include <perfhost/options.hpp>
#include <perfhost/suggest.hpp>
#include <utility>

namespace perfhost::grouping {

void ChainStyle::apply(std::string_view words) {
  // perf takes the first word that starts with what was typed, so the order matters.
  const std::vector<std::pair<std::string, std::function<void()>>> meanings = {
      {"graph", [this] { shape = Shape::graph; }},
      {"flat", [this] { shape = Shape::flat; }},
      {"fractal", [this] { shape = Shape::fractal; }},
      {"folded", [this] { shape = Shape::folded; }},
      {"none", [this] { shape = Shape::none; }},
      {"caller", [this] { callers_first = true; }},
      {"callee", [this] { callers_first = false; }},
      {"function", [this] { frames = Frames::function; }},
      {"address", [this] { frames = Frames::address; }},
      {"srcline", [this] { frames = Frames::line; }},
      {"branch", [this] { with_branches = true; }},
      {"percent", [this] { value = Value::percent; }},
      {"period", [this] { value = Value::period; }},
      {"count", [this] { value = Value::count; }}};
  bool has_threshold = false;
  for (const auto& word : split_list(boost::to_lower_copy(std::string(words)))) {
    const auto meaning = std::ranges::find_if(
        meanings, [&](const auto& each) { return each.first.starts_with(word); });
    if (meaning != meanings.end()) {
      meaning->second();
    } else if (word.find_first_of("0123456789.-") != 0) {
      std::vector<std::string> known(meanings.size());
      std::ranges::transform(meanings, known.begin(), [](const auto& each) { return each.first; });
      throw Error(unknown_name_message("word", word, known));
    } else if (std::exchange(has_threshold, true)) {
      most_branches = parse_number<std::uint32_t>(word);
    } else {
      threshold = parse_number<double>(word);
      if (std::isnan(threshold) || threshold < 0 || threshold > 100)
        throw Error("a threshold is from 0 to 100");
    }
  }
}

}  // namespace perfhost::grouping

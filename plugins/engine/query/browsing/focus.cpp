#include "engine/query/browsing/focus.hpp"

#include <algorithm>

namespace perfhost::browsing {
namespace {

bool is_like(const Subject& zoom, Subject::Kind kind) {
  return zoom.kind == kind || (zoom.is_on_threads() && Subject{kind}.is_on_threads());
}

bool is_capital(char letter) { return letter >= 'A' && letter <= 'Z'; }

}  // namespace

const Subject* Focus::zoom_like(Subject::Kind kind) const {
  const auto found = std::ranges::find_if(zooms, [&](auto& zoom) { return is_like(zoom, kind); });
  return found != zooms.end() ? &*found : nullptr;
}

void Focus::zoom_in(const Subject& subject) {
  zoom_out(subject.kind);
  zooms.push_back(subject);
}

void Focus::zoom_out(Subject::Kind kind) {
  std::erase_if(zooms, [&](const Subject& zoom) { return is_like(zoom, kind); });
}

bool Focus::widen() {
  if (!is_narrowed()) return false;
  search.empty() ? zooms.pop_back() : search.clear();
  return true;
}

bool matches_search(std::string_view text, std::string_view pattern) {
  const bool ignores_case = std::ranges::none_of(pattern, is_capital);
  const auto is_same = [&](char letter, char wanted) {
    return letter == wanted || (ignores_case && is_capital(letter) && letter - 'A' + 'a' == wanted);
  };
  return !std::ranges::search(text, pattern, is_same).empty();
}

}  // namespace perfhost::browsing

#pragma once

#include <map>

#include "engine/model/names.hpp"
#include "frontend/scripting/text.hpp"

namespace perfhost::script {

// The field `srccode`: the text of a sample's source line, when its thread has moved to another.
class SourceCode {
 public:
  void add(Text& text, std::int32_t thread, symbols::SourceLine place);

 private:
  const std::vector<std::string>& lines_of(std::string_view path);

  std::map<std::string_view, std::vector<std::string>> files_;
  std::map<std::int32_t, symbols::SourceLine> last_shown_;  // By thread.
};

}  // namespace perfhost::script

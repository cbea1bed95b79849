#pragma once

#include <string>

namespace perfhost::html {

class Content;

// The content as page/data.js reads it.
struct Payload {
  std::string description;  // JSON.
  std::string numbers;      // Columns of LEB128: the tree, then the cells of each series.
};

Payload encode(Content content);

}  // namespace perfhost::html

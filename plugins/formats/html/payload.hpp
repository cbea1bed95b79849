#pragma once

#include <perfhost/host.hpp>
#include <string>

namespace perfhost::html {

class Content;

// The content as page/data.js reads it.
struct Payload {
  std::string description;  // JSON.
  std::string numbers;      // Columns of LEB128: the tree, then the cells of each series.
  std::string
      private_source;  // JSON of the text that stays out of the page. Empty if there is none.
};

// `source_file` is the name of the private file beside the page. Empty if there can be none.
Payload encode(const Host& host, Content content, bool embeds_source,
               const std::string& source_file);

}  // namespace perfhost::html

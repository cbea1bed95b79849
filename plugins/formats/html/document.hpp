#pragma once

#include <perfhost/host.hpp>

#include "payload.hpp"

namespace perfhost::html {

// page/page.html with the style, the script and the payload in it.
std::string make_document(const Host& host, const Payload& payload);

// The private file beside that page. It is a style sheet, which a page may read from its own folder
// and which, unlike a script, can do nothing if somebody else has put it there.
std::string make_source_file(const Host& host, const Payload& payload);

}  // namespace perfhost::html

#pragma once

#include "payload.hpp"

namespace perfhost::html {

// page/page.html with the style, the script and the payload in it.
std::string make_document(const Payload& payload);

}  // namespace perfhost::html

#pragma once

#include "engine/query/annotation/annotator.hpp"
#include "engine/query/annotation/view.hpp"
#include "engine/symbols/code/source_files.hpp"

namespace perfhost::annotation {

// All that shapes the listing of a function, in text or on a screen.
struct ListingStyle {
  AnnotationSettings settings;
  SourceSearch search;
  AnnotationView view;
};

}  // namespace perfhost::annotation

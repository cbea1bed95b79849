#pragma once

#include "engine/query/annotation/hits.hpp"

namespace perfhost::annotation {

struct AnnotationSettings {
  Syntax syntax = Syntax::att;
  bool demangles = true;
  bool finds_lines = true;
  bool enters_inlined_calls = true;  // Otherwise their code belongs to the line of the call.
  std::string objdump;               // A program to use for the code of ELF files.
};

// Throws symbols::MissingCode.
AnnotatedFunction annotate(const EventGroup& group, const FunctionHits& hits, SourceFiles& sources,
                           const AnnotationSettings& settings);

}  // namespace perfhost::annotation

#pragma once

#include <perfhost/table_builder.hpp>

#include "engine/query/annotation/view.hpp"

namespace perfhost {

// In perf's layouts.
std::string listing_text(const annotation::AnnotatedFunction& function, const AnnotationView& view);

// For format plugins. The function must outlive them.
std::vector<TableBuilder> listing_tables(const annotation::AnnotatedFunction& function,
                                         const AnnotationView& view);

}  // namespace perfhost

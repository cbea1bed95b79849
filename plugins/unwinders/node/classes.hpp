#pragma once

#include <map>
#include <string>

namespace perfhost::node {

// V8 does not record a method's class, so this finds it in the source. For each parenthesis that
// opens directly in the body of a named class, as a method's parameters do, it gives that name.
// It is empty if the brackets do not match, which is how a misreading shows.
std::map<int, std::u16string_view> find_class_members(std::u16string_view source);

}  // namespace perfhost::node

#include "stack-filters/frame_pattern.hpp"

#include <boost/regex.hpp>
#include <string>

namespace perfhost::stack_filters {
namespace {

boost::regex compile(std::string_view text) {
  // It would match every frame, and is more likely a shell variable that was not set.
  if (text.empty()) throw UsageError("expected a regular expression");
  try {
    return {text.begin(), text.end(), boost::regex::perl};
  } catch (const boost::regex_error& error) {
    const std::string_view cause = error.what();  // Its later sentences quote the expression.
    throw UsageError("'" + std::string(text) + "' is no regular expression: " +
                     std::string(cause.substr(0, cause.find("  The error occurred"))));
  }
}

}  // namespace

FramePattern::FramePattern(const FilterSetup& setup, Scope scope)
    : profile_(setup.profile()),
      scope_(scope),
      is_found_in_([pattern = compile(setup.argument())](std::string_view text) {
        return !text.empty() && boost::regex_search(text.begin(), text.end(), pattern);
      }) {}

bool FramePattern::matches(const StackFrame& frame) {
  if (frame.location >= verdicts_.size()) verdicts_.resize(2 * std::size_t{frame.location} + 1);
  auto& verdict = verdicts_[frame.location];
  if (!verdict) verdict = search(frame);
  return *verdict;
}

// The source file comes last, because it needs the line tables.
bool FramePattern::search(const StackFrame& frame) const {
  if (is_found_in_(frame.name)) return true;
  if (scope_ != Scope::function_and_files) return false;
  if (frame.file.kind != PERFHOST_FILE_UNKNOWN && is_found_in_(frame.file.path)) return true;
  const auto source = profile_.source_line(frame.location).path;
  return !source.empty() && is_found_in_(source);
}

}  // namespace perfhost::stack_filters

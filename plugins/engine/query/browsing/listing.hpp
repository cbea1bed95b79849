#pragma once

#include "engine/query/annotation/listing_style.hpp"
#include "engine/query/browsing/query.hpp"

namespace perfhost::browsing {

// A function's instructions with the costs that they have in a scene.
class Listing {
 public:
  // An inlined function stands for the hottest that holds a copy of it. Throws if there is no code.
  Listing(const Scene& scene, const Subject& function, const annotation::ListingStyle& options);
  Listing(const Listing&) = delete;
  Listing& operator=(const Listing&) = delete;

  const annotation::AnnotatedFunction& function() const { return function_; }
  const Subject& subject() const { return subject_; }

  // Why source text that its lines asked for is not shown.
  std::vector<std::string> refusals() const { return sources_.refusals(); }

  // The other function that an instruction calls or jumps to, if that is known.
  std::optional<Subject> target_of(const annotation::AnnotatedInstruction& instruction) const;

 private:
  std::shared_ptr<SampleStore> source_;
  annotation::SourceFiles sources_;
  annotation::EventGroup group_;
  const model::File* file_ = nullptr;
  Subject subject_;
  annotation::AnnotatedFunction function_;
};

enum class Match : std::uint8_t { exact, or_short_form };

// The hottest function that has samples and this name, or any name if it is empty. Throws Error if
// a short form fits several.
std::optional<Subject> find_hottest_function(const Scene& scene, const std::string& name,
                                             Match match = Match::or_short_form);

}  // namespace perfhost::browsing

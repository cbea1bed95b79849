#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace perfhost::query {

// Settles which function a user means by each name: the one of exactly that name, or else the only
// one that has it as a short form. Clones, such as `run.part.0`, are one with their function.
class NameChoice {
 public:
  explicit NameChoice(const std::set<std::string, std::less<>>& wanted = {});

  bool is_empty() const { return meanings_.empty(); }
  bool is_exact() const { return inexact_ == 0; }  // Then no other function can matter.
  bool takes_short_form() const;

  // The caller shows each function to both. The second has no use once `is_exact`. Each says
  // whether it has changed the choice.
  bool note_exact(std::string_view function);
  bool note_short_forms(std::string_view function);

  // Throws perfhost::Error, which lists the candidates of a name that has several.
  void require_one_each() const;

  bool accepts(std::string_view function) const;
  std::string_view meaning_of(std::string_view wanted) const;

 private:
  struct Meaning {
    bool is_exact = false;
    std::set<std::string, std::less<>> candidates;
  };

  std::map<std::string, Meaning, std::less<>> meanings_;
  std::size_t inexact_ = 0;
};

}  // namespace perfhost::query

#pragma once

#include <fmt/format.h>  // Before Perl, whose macros have some of its names.

#include "frontend/scripting/functions.hpp"
#include "frontend/scripting/language.hpp"

// Perl's headers define hundreds of short macros, so include this file last.
#define PERL_NO_GET_CONTEXT
#include <EXTERN.h>
#include <perl.h>

namespace perfhost::script::perl {

// Perl itself, with a script whose top level has run. A `die` or an `exit` becomes an Error.
class Interpreter {
 public:
  explicit Interpreter(const Launch& launch);

  SV* scalar(const Value& value) const;
  // Null if the script has no such function.
  CV* find(const std::string& name) const;
  // Takes over the arguments.
  void call(CV* function, std::span<SV* const> arguments);
  // Runs END blocks, and writes what is buffered.
  void finish();

  PerlInterpreter* get() const { return perl_.get(); }

 private:
  [[noreturn]] void fail() const;
  [[noreturn]] void leave();  // After an `exit`.

  std::vector<std::string> words_;
  std::vector<char*> arguments_;  // Perl keeps using them.
  std::string path_;
  std::unique_ptr<PerlInterpreter, int (*)(PerlInterpreter*)> perl_;
};

}  // namespace perfhost::script::perl

// clang-format off
#include "frontend/scripting/tracepoint_handler.hpp"
#include "interpreter.hpp"
#include <XSUB.h>
// clang-format on

extern "C" void boot_DynaLoader(pTHX_ CV* self);

namespace perfhost::script::perl {
namespace {

// Where the address of the current sample is kept, out of the script's reach.
SV* context(pTHX) { return *hv_fetchs(PL_modglobal, "perfhost::sample", 1); }

// `die` says only where it was. This notes how the script got there.
constexpr const char* backtrace_keeper = R"perl(
  $SIG{__DIE__} //= sub {
    $Perf::Trace::backtrace = '';
    for (my $depth = 1; my (undef, $file, $line, $function) = caller $depth; ++$depth) {
      next if $function eq '(eval)';
      $Perf::Trace::backtrace .= "\tin $function" . ($line ? ", called at $file line $line" : '') . "\n";
    }
  };
)perl";

// There is one context, so this need not look at the one that it is given.
void give_common_field(pTHX_ CV* cv) {
  dXSARGS;
  if (items != 1) croak_xs_usage(cv, "context");
  const auto* sample = INT2PTR(const CurrentSample*, SvIV(context(aTHX)));
  XSRETURN_IV(common_field(*sample, static_cast<const char*>(XSANY.any_ptr)));
}

void succeed(pTHX_ CV*) {
  dXSARGS;
  PERL_UNUSED_VAR(items);
  XSRETURN_YES;
}

void define_native_functions(pTHX) {
  newXS("DynaLoader::boot_DynaLoader", boot_DynaLoader, __FILE__);
  // For a script that finds perf's own Context.pm, which tries to load its compiled part.
  newXS("Perf::Trace::Context::bootstrap", succeed, __FILE__);
  for (const auto& [name, field] :
       {std::pair{"Perf::Trace::Context::common_pc", "common_preempt_count"},
        {"Perf::Trace::Context::common_flags", "common_flags"},
        {"Perf::Trace::Context::common_lock_depth", "common_lock_depth"}}) {
    CvXSUBANY(newXS(name, give_common_field, __FILE__)).any_ptr = const_cast<char*>(field);
  }
}

int destroy(PerlInterpreter* my_perl) {
  const int status = perl_destruct(my_perl);
  perl_free(my_perl);
  return status;
}

// `exit` leaves by longjmp, which must pass no C++ destructor. Says whether it was not called.
bool call_unless_exiting(pTHX_ CV* function) {
  dJMPENV;
  int jump = 0;
  JMPENV_PUSH(jump);
  if (jump == 0) call_sv(MUTABLE_SV(function), G_VOID | G_DISCARD | G_EVAL);
  JMPENV_POP;
  return jump == 0;
}

}  // namespace

Interpreter::Interpreter(const Launch& launch)
    : words_{"perfhost", "-I", launch.modules, "--"},
      path_(launch.arguments.front()),
      perl_(nullptr, destroy) {
  share_symbols_of(reinterpret_cast<const void*>(&perl_alloc));
  words_.insert(words_.end(), launch.arguments.begin(), launch.arguments.end());
  for (auto& word : words_) arguments_.push_back(word.data());
  arguments_.push_back(nullptr);
  int count = static_cast<int>(words_.size());
  char** arguments = arguments_.data();
  PERL_SYS_INIT3(&count, &arguments, &environ);

  perl_.reset(perl_alloc());
  dTHXa(get());
  perl_construct(my_perl);
  PL_exit_flags |= PERL_EXIT_DESTRUCT_END;
  PL_origalen = 1;  // Setting $0 must not write over the arguments.
  sv_setiv(context(aTHX), PTR2IV(&launch.sample));
  int status = perl_parse(my_perl, define_native_functions, count, arguments, nullptr);
  if (status == 0) status = perl_run(my_perl);
  if ((PL_exit_flags & PERL_EXIT_EXPECTED) != 0) leave();
  if (status != 0) fail();
  eval_pv(backtrace_keeper, 0);
}

void Interpreter::fail() const { throw Error("the script " + path_ + " failed"); }

SV* Interpreter::scalar(const Value& value) const {
  dTHXa(get());
  const auto string = [&](std::string_view bytes) {
    return newSVpvn(bytes.empty() ? "" : bytes.data(), bytes.size());
  };
  return std::visit(
      [&]<typename Held>(Held held) {
        if constexpr (std::is_same_v<Held, std::string_view>) {
          return string(held);
        } else if constexpr (std::is_same_v<Held, Bytes>) {
          return string(held.bytes);
        } else if constexpr (std::is_same_v<Held, std::int64_t>) {
          return newSViv(held);
        } else {
          return newSVuv(held);
        }
      },
      value.held);
}

CV* Interpreter::find(const std::string& name) const {
  dTHXa(get());
  return get_cvn_flags(name.data(), name.size(), 0);
}

void Interpreter::call(CV* function, std::span<SV* const> arguments) {
  dTHXa(get());
  dSP;
  ENTER;
  SAVETMPS;
  PUSHMARK(SP);
  for (SV* argument : arguments) mXPUSHs(argument);
  PUTBACK;
  if (!call_unless_exiting(aTHX_ function)) leave();
  FREETMPS;
  LEAVE;
  if (!SvTRUE(ERRSV)) return;
  std::fprintf(stderr, "%s%s", SvPV_nolen(ERRSV),
               SvPV_nolen(get_sv("Perf::Trace::backtrace", GV_ADD)));
  fail();
}

void Interpreter::leave() { throw Error("", destroy(perl_.release())); }

void Interpreter::finish() {
  if (const int status = destroy(perl_.release()); status != 0) throw Error("", status);
}

}  // namespace perfhost::script::perl

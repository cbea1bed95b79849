#include "perl.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <csignal>

#include "frontend/scripting/tracepoint_handler.hpp"

namespace perfhost::script::perl {
namespace {

constexpr std::string_view skeleton_start =
    R"perl(# Handlers for `perfhost script -s perf-script.pl`. Each is optional.
use strict;
use warnings;
use lib "$ENV{PERF_EXEC_PATH}/scripts/perl/Perf-Trace-Util/lib";
use Perf::Trace::Context;
use Perf::Trace::Core;
use Perf::Trace::Util;

sub trace_begin { }

sub trace_end { }

sub print_header {
    printf "%-20s %5d %05u.%09u %8d %-20s ", @_;
}

sub print_backtrace {
    my ($callchain) = @_;
    for my $frame (@$callchain) {
        printf "\t[%x]", $frame->{ip};
        print " $frame->{sym}{name}" if $frame->{sym};
        print " ($frame->{dso})" if $frame->{dso};
        print "\n";
    }
    print "\n" if @$callchain;
}

# For every sample, after any handler of its tracepoint. The first four are packed bytes.
sub process_event {
    my ($record, $attributes, $sample, $payload, $callchain) = @_;
    my ($type) = unpack "L", $attributes;
    return if $type == 2;    # A tracepoint.
    my ($ip, $pid, $tid, $time) = unpack "Q l l Q", $sample;
    printf "pid=%d, tid=%d, time=%u, ip=%#x\n", $pid, $tid, $time, $ip;
    print_backtrace($callchain);
}

# For tracepoints without a handler of their own.
sub trace_unhandled {
    my ($event_name, $context, $cpu, $secs, $nsecs, $pid, $comm, $callchain, @fields) = @_;
    print_header($event_name, $cpu, $secs, $nsecs, $pid, $comm);
    print "\n";
    print_backtrace($callchain);
}
)perl";

constexpr const char* skeleton_handler = R"perl(
sub {} {{
    my ($event_name, $context, $common_cpu, $common_secs, $common_nsecs, $common_pid,
        $common_comm, $common_callchain{}) = @_;
    print_header($event_name, $common_cpu, $common_secs, $common_nsecs, $common_pid, $common_comm);
    print join(", ",{}
    ), "\n";
    print_backtrace($common_callchain);
}}
)perl";

std::string expression_for(const Signature::Parameter& parameter) {
  const auto& [name, field, namer, kind] = parameter;
  if (!namer.empty())
    return fmt::format("({}($event_name, '{}', ${}) || ${})", namer, field, name, name);
  if (kind == PERFHOST_FIELD_ARRAY) return fmt::format("unpack('H*', ${})", name);
  return kind == PERFHOST_FIELD_POINTER ? fmt::format("sprintf('0x%x', ${})", name) : "$" + name;
}

// A script's signal handler would crash on any thread but Perl's, so the engine's get no signals.
void keep_signals_from_new_threads() {
  sigset_t all;
  sigfillset(&all);
  pthread_attr_t attributes;
  pthread_getattr_default_np(&attributes);
  pthread_attr_setsigmask_np(&attributes, &all);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

class PerlCommand : public LanguageCommand {
 public:
  static constexpr auto examples = "perfhost script-perl -i perf.data count.pl";

  PerlCommand() : LanguageCommand("perl", "pl") { keep_signals_from_new_threads(); }

 private:
  std::unique_ptr<Handlers> load(const Launch& launch) override { return perl::load(launch); }

  std::string skeleton(query::Recording& recording) override {
    std::string text(skeleton_start);
    for (const auto& signature : signatures(recording, separator, {"_"})) {
      std::string parameters;
      std::string printed;
      for (const auto& parameter : signature.parameters) {
        parameters += fmt::format(", ${}", parameter.name);
        printed += fmt::format("\n        '{}=' . {},", parameter.field, expression_for(parameter));
      }
      text += fmt::format(skeleton_handler, signature.name, parameters, printed);
    }
    return text;
  }
};

}  // namespace
}  // namespace perfhost::script::perl

PERFHOST_PLUGIN(perfhost::command<perfhost::script::perl::PerlCommand>(
    "script-perl", "Give the samples of a recording to a Perl script"))

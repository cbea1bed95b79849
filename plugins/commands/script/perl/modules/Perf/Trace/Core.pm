# Names for the values of tracepoint fields, with the interface of perf's module of this name.
package Perf::Trace::Core;

use strict;
use warnings;
use Exporter 'import';

our @EXPORT = qw(
  define_flag_field define_flag_value flag_str dump_flag_fields
  define_symbolic_field define_symbolic_value symbol_str dump_symbolic_fields
  trace_flag_str
);

# By event and field. `script` fills them in through the four define_ functions.
my (%flags, %symbols);

my %trace_flags = (
  0x00 => 'NONE',         0x01 => 'IRQS_OFF', 0x02 => 'IRQS_NOSUPPORT',
  0x04 => 'NEED_RESCHED', 0x08 => 'HARDIRQ',  0x10 => 'SOFTIRQ',
);

sub define_flag_field {
  my ($event, $field, $delimiter) = @_;
  $flags{$event}{$field} = { delimiter => $delimiter, names => {} };
}

sub define_flag_value {
  my ($event, $field, $value, $name) = @_;
  $flags{$event}{$field}{names}{$value} = $name;
}

sub define_symbolic_field {
  my ($event, $field) = @_;
  $symbols{$event}{$field} = { names => {} };
}

sub define_symbolic_value {
  my ($event, $field, $value, $name) = @_;
  $symbols{$event}{$field}{names}{$value} = $name;
}

sub name_flags {
  my ($names, $delimiter, $value) = @_;
  return $names->{0} // '' if $value == 0;
  my @found;
  for my $mask (sort { $a <=> $b } map { 0 + $_ } keys %$names) {
    next if $mask == 0 || ($value & $mask) != $mask;
    push @found, $names->{$mask};
    $value &= ~$mask;
  }
  return join $delimiter ? " $delimiter " : '', @found;
}

# The names of the flags that are set, such as "__GFP_IO | __GFP_FS".
sub flag_str {
  my ($event, $field, $value) = @_;
  my $known = $flags{$event}{$field} or return '';
  return name_flags($known->{names}, $known->{delimiter}, $value);
}

# The name of the value, such as "TIMER", or undef if it has none.
sub symbol_str {
  my ($event, $field, $value) = @_;
  my $known = $symbols{$event}{$field};
  return $known && $known->{names}{$value};
}

# The names of the flags in the result of common_flags.
sub trace_flag_str { return name_flags(\%trace_flags, '|', $_[0]) }

sub dump_fields {
  my ($events) = @_;
  for my $event (sort keys %$events) {
    print "event $event:\n";
    for my $field (sort keys %{ $events->{$event} }) {
      my ($delimiter, $names) = @{ $events->{$event}{$field} }{qw(delimiter names)};
      print "    field: $field:\n";
      print "        delim: $delimiter\n" if defined $delimiter;
      print "        value $_: $names->{$_}\n" for sort { $a <=> $b } keys %$names;
    }
  }
}

sub dump_flag_fields     { dump_fields(\%flags) }
sub dump_symbolic_fields { dump_fields(\%symbols) }

1;

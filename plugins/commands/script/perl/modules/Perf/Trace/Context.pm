# The fields that every tracepoint has and no handler gets. The plugin defines the functions.
package Perf::Trace::Context;

use strict;
use warnings;
use Exporter 'import';

our @EXPORT = qw(common_pc common_flags common_lock_depth);

1;

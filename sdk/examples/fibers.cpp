// An unwinder:  perfhost --plugin ./fibers.so profile ./app
// It says that a stack starts at the function `fiber_start`, above which a library has left junk.
#include <perfhost/unwinder.hpp>

namespace {

struct Fibers {
  explicit Fibers(const perfhost::CodeFile& file) : start(file.find_symbol("fiber_start")) {}

  bool knows_file() const { return start.length != 0; }

  perfhost::UnwindRule find_rule(const perfhost::CodePlace& place) const {
    return {.is_outermost = start.holds(place)};
  }

  perfhost::CodeRange start;
};

}  // namespace

PERFHOST_PLUGIN(perfhost::unwinder<Fibers>("fibers", "Ends stacks at the function fiber_start"))

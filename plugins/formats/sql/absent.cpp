// Takes the place of a database plugin whose library the build did not find.
#include <perfhost/format.hpp>

namespace {

struct AbsentFormat {
  static constexpr auto abilities =
      PERFHOST_FORMAT_OWN_DESTINATION | PERFHOST_FORMAT_MANY_RECORDINGS;

  explicit AbsentFormat(const perfhost::Output& /*output*/) {
    throw perfhost::Error("the " NAME " plugin was not built: install " PACKAGE " and build again");
  }
  void begin(const perfhost::Profile& /*profile*/) {}
  void write(const perfhost::Samples& /*samples*/) {}
};

}  // namespace

PERFHOST_PLUGIN(perfhost::format<AbsentFormat>(NAME, "Not built: it needs " PACKAGE))

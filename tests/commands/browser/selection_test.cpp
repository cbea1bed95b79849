#include "support/small_fleet.hpp"
#include "terminal.hpp"

namespace perfhost::test {
namespace {

using BrowsingAStore = OnTerminal;

TEST_F(BrowsingAStore, SortsByLabels) {
  write("windows", small_fleet());
  output_of(write_windows("profiles.db"));
  start("exec perfhost report --no-children -s host -i 'profiles.db?service=api'");
  see_selected(AllOf(HasSubstr("50.00%"), HasSubstr("web2")));
  press("s");
  press("C-u");
  type("region");
  see_selected(AllOf(HasSubstr("75.00%"), HasSubstr("eu")));
}

}  // namespace
}  // namespace perfhost::test

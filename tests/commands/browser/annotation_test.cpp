// call_tree.cpp says what its profile is.
#include "terminal.hpp"

namespace perfhost::test {
namespace {

class Annotation : public OnTerminal {
 protected:
  void SetUp() override {
    OnTerminal::SetUp();
    LiveSandbox::SetUp();  // NOLINT(bugprone-parent-virtual-call): the parent needs no events.
    if (!IsSkipped()) output_of("perfhost record -q -e faults:u -c 1 -g tree-fp");
  }
};

TEST_F(Annotation, OpensFromARowAtTheHottestInstruction) {
  start("perfhost report --no-children", 120, 60);
  see_selected(HasSubstr("tree::touch"));
  press("a");
  see(AllOf(HasSubstr("Percent │ tree::touch tree-fp"), HasSubstr("volatile int frame_user")));
  see_selected(HasSubstr(" 100.00 │"));
  press("t t");
  see_selected(HasSubstr(" 400 │"));
  press("S");
  see_selected(ContainsRegex(" 400 │ [0-9]+ for .; frame_user > 0"));
  press("S s");
  see(AllOf(HasSubstr("ret"), Not(HasSubstr("frame_user"))));
  press("q");
  see("Overhead Command");
}

TEST_F(Annotation, ReportTakesTheTypeOfPercentage) {
  start("perfhost report --no-children --percent-type global-hits", 120, 60);
  see_selected(HasSubstr("tree::touch"));
  press("a");
  see_selected(ContainsRegex(" [1-9][0-9][.][0-9]+ │"));
}

TEST_F(Annotation, DrawsAndFollowsJumps) {
  start("perfhost annotate --no-source tree::touch", 120, 60);
  see("Percent │ tree::touch");
  press("/");
  type("↑");
  see_selected(HasSubstr("└──↑"));
  see(ContainsRegex("[0-9a-f]+:┌─→"));
  press("Enter");
  see_selected(HasSubstr(":┌─→"));
  press("j");
  see(Not(HasSubstr("┌─")));
  press("q");
  see_end();
}

TEST_F(Annotation, FollowsCallsAndLeadsToTheListOfFunctions) {
  start("perfhost annotate tree::right", 120, 80);
  see("Percent │ tree::right");
  press("/");
  type("tree::touch");
  press("Enter");
  see("Percent │ tree::touch");
  press("Escape");
  see("Percent │ tree::right");
  press("Left");
  see(ContainsRegex("Overhead Shared Object Symbol\n[^\n]*tree::touch\n"));
}

TEST_F(Annotation, StepsThroughTheHottestInstructions) {
  write("two.c",
        "static volatile char pages[64 << 16];\n"
        "int main(void) {\n"
        "  for (int page = 1; page < 11; ++page) pages[page << 16] = 1;\n"
        "  for (int page = 11; page < 41; ++page) pages[page << 16] = 2;\n"
        "}\n");
  output_of("cc -g two.c -o two && perfhost record -q -e faults:u -c 1 ./two");
  start("perfhost annotate -n main");
  see_selected(HasSubstr(" 30 │"));
  press("Tab");
  see_selected(HasSubstr(" 10 │"));
  press("BTab");
  see_selected(HasSubstr(" 30 │"));
  press("Home H l");
  see("two.c:4");
}

TEST_F(Annotation, TakesAFrameOfAChainAndCountsOnlyTheZoom) {
  start("perfhost report --no-children -s sym -n", 120, 60);
  see("tree::touch");
  press("Enter Down Down");
  see_selected(HasSubstr("tree::left"));
  press("y");
  see(AllOf(HasSubstr("function tree::left"), HasSubstr(" 300 [.] tree::touch")));
  press("Home a t t");
  see_selected(HasSubstr(" 300 │"));
}

TEST_F(Annotation, SaysWhatItCannotShow) {
  start("perfhost annotate nonesuch");
  see_end(1);
  see("has no samples in a function named 'nonesuch'");
  output_of(
      "cp $BUILD/tests/programs/tree-fp gone && perfhost record -N -q -e faults:u -c 1 ./gone && "
      "rm -r gone .debug");
  start("perfhost report");
  see_selected(HasSubstr("gone"));
  press("a");
  see("cannot annotate 0x");
}

}  // namespace
}  // namespace perfhost::test

#include "commands/c2c/access_recording.hpp"
#include "terminal.hpp"

namespace perfhost::test {
namespace {

class CacheLines : public OnTerminal {
 protected:
  void show(const std::string& options) {
    AccessRecording recording(true);
    recording.add_queue();
    write("perf.data", recording.bytes());
    write("kallsyms", AccessRecording::kallsyms);
    start("exec perfhost c2c report --kallsyms kallsyms " + options, 160, 30);
  }
};

TEST_F(CacheLines, OpenToOffsetsAndCallers) {
  show("");
  see("share of 10 HITMs");
  see_selected(HasSubstr("head, tail"));
  press("Enter");
  see(AllOf(HasSubstr("+ 0x0 head 100.00% 6 2"), HasSubstr("+ 0x8 tail")));
  press("Down Enter");
  see(ContainsRegex("- 0x8 tail[^\n]*\n[^\n]*(produce|main)\n(produce|main)\n"));
  press("E");
  see("- 0x0 head");
  press("C");
  see(Not(HasSubstr("\n- ")));
  press("q Down d");
  see("Line 1 at 0xffffffff81005040, 20.00%: lock");
  press("i");
  see("Load Local HITM : 6");
  press("x ?");
  see("Go back, or quit");
  press("x q q");
  see_end();
}

TEST_F(CacheLines, AreTextIfAsked) {
  show("--stdio");
  see_end();
}

}  // namespace
}  // namespace perfhost::test

// `import perfhost`
#include "scripting.hpp"

namespace perfhost::test {
namespace {

constexpr const char* python =
    "PYTHONPATH=$(echo $BUILD/lib/python3*/dist-packages) $PRELOAD " PYTHON_PROGRAM
    " -B -c 'import perfhost; exec(open(\"a.py\").read())'";

class Module : public Scripting {
 protected:
  Lines printed_by(const std::string& program) const {
    write("a.py", program);
    return lines_of(python);
  }
};

TEST_F(Module, YieldsSamplesFromTheStartEachTime) {
  EXPECT_THAT(
      printed_by(R"(
recording = perfhost.open()
print(recording.events)
for s in recording.samples():
    print(s.event, s.time, s.period, s.cpu, s.pid, s.comm, s.symbol, s.dso, [f.symbol for f in s.stack])
samples = recording.samples()
del recording
print(list(samples)[1].stack, next(samples, "end"))
)"),
      ElementsAre("['cpu-clock']", "cpu-clock 10 3 0 7 first inner inner ['inner', 'outer']",
                  "cpu-clock 20 5 1 7 first None /no/such/one [None]",
                  "cpu-clock 40 4 0 7 second inner inner ['inner', 'outer']",
                  "(Frame(symbol=None, dso='/no/such/one', address=8208, inlined=False),) "
                  "end"));
}

TEST_F(Module, FiltersTakeAValueOrSeveral) {
  EXPECT_THAT(printed_by(R"(
import pathlib
for filter in (dict(comms="second"), dict(comms=["first", "x"]), dict(cpu=1), dict(pid=[6, 7]),
               dict(symbols="inner", tid=None), dict(time="0.000000015,")):
    print([s.time for s in perfhost.open(pathlib.Path("perf.data"), **filter).samples()])
)"),
              ElementsAre("[40]", "[10, 20]", "[20]", "[10, 20, 40]", "[10, 40]", "[20, 40]"));
}

TEST_F(Module, PandasTakesTablesAndSamples) {
  if (run(PYTHON_PROGRAM " -c 'import pandas'").status != 0) GTEST_SKIP() << "pandas is missing";
  EXPECT_THAT(printed_by(R"(
import pandas
recording = perfhost.open()
print(pandas.DataFrame(recording.table("comm")).round(1).to_csv(index=False))
table = pandas.DataFrame(recording.table(["dso", "symbol"], children=True)).set_index("symbol")
print(table.period_children["outer"], table.period["outer"], table.period["inner"])
print(pandas.DataFrame(recording.samples()).groupby("comm").period.sum().to_dict())
)"),
              ElementsAre("event,overhead,samples,period,comm", "cpu-clock,66.7,2,8,first",
                          "cpu-clock,33.3,1,4,second", "7 0 7", "{'first': 8, 'second': 4}"));
}

TEST_F(Module, MistakesRaiseAndDamageWarns) {
  SyntheticRecording recording;
  recording.sample({.time = 1});
  recording.sample({.time = 2});
  write("cut.data",
        recording.file().substr(0, recording.data_offset() + recording.data_size() - 8));
  EXPECT_THAT(printed_by(R"(
import warnings
for call in (lambda: perfhost.open("missing"), lambda: perfhost.open("a.py"),
             lambda: perfhost.open().table("colour"), lambda: perfhost.open(cpu="x")):
    try: call()
    except perfhost.Error as error: print(error)
with warnings.catch_warnings(record=True) as caught:
    print(len(list(perfhost.open("cut.data").samples())), caught[0].category.__name__)
)"),
              ElementsAre(HasSubstr("No such file"), HasSubstr("a.py"), HasSubstr("colour"),
                          HasSubstr("x"), "1 RuntimeWarning"));
}

TEST_F(Module, ItsStubIsTrue) {
  write("a.py", R"(
import ast, os
stub = ast.parse(open(os.path.splitext(perfhost.__file__)[0] + ".pyi").read())
for node in stub.body:
    if getattr(node, "name", "") in ("Frame", "Sample"):
        print(tuple(item.target.id for item in node.body) == getattr(perfhost, node.name)._fields)
    if getattr(node, "name", "") == "open":
        print(len(list(perfhost.open(**{arg.arg: None for arg in node.args.kwonlyargs}).samples())))
)");
  EXPECT_THAT(lines_of(python), ElementsAre("True", "True", "3"));
}

TEST_F(Tracing, TheModuleGivesFieldsAndStacks) {
  record("--call-graph dwarf -e syscalls:sys_enter_getpgid known-counts calls 5");
  write("a.py", R"(
recording = perfhost.open()
print([(s.fields["pid"], "main" in (f.symbol for f in s.stack)) for s in recording.samples()][:2])
print(recording.table("sys_enter_getpgid.pid")["samples"])
)");
  EXPECT_THAT(lines_of(python), ElementsAre("[(0, True), (1, True)]", "[3, 2]"));
}

}  // namespace
}  // namespace perfhost::test

#include <sstream>

#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

class Demanglers : public Sandbox {
 protected:
  // Assembles a library with a function of each name, and takes a sample in each.
  void record(const Lines& names) const {
    std::ostringstream source;
    SyntheticRecording recording;
    recording.map(1, 1, 0, 1 << 24, folder / "names.so");
    std::uint64_t offset = 0x10000;
    for (const auto& name : names) {
      source << ".type \"" << name << "\", %function\n\"" << name << "\": .fill 16\n";
      recording.sample({.time = offset, .ip = offset + 4});
      offset += 16;
    }
    write("names.s", source.str());
    output_of(
        "cc -shared -nostdlib -Wl,-Ttext=0x10000,-z,max-page-size=0x10000 names.s -o names.so");
    write("perf.data", recording.file());
  }

  Lines names_by(const std::string& tool = "perfhost") const {
    return lines_of(tool + " script -F ip,sym | sed -E 's/^ *[0-9a-f]+ //'");
  }

  void expect_names(const std::map<std::string, std::string>& plain_by_mangled) const {
    Lines mangled;
    Lines plain;
    for (const auto& [from, to] : plain_by_mangled) {
      mangled.push_back(from);
      plain.push_back(to.empty() ? from : to);
    }
    record(mangled);
    EXPECT_EQ(names_by(), plain);
  }
};

TEST_F(Demanglers, KnowCxxRustAndD) {
  expect_names(
      {{"_ZN4tree5touchEi", "tree::touch"},
       {"_ZNSt6vectorIiSaIiEE9push_backERKi", "std::vector<int, std::allocator<int> >::push_back"},
       {"_ZN4core3ptr13drop_in_place17h0123456789abcdefE", "core::ptr::drop_in_place"},
       {"_ZN45_$LT$app..Job$u20$as$u20$core..fmt..Debug$GT$3fmt17h05af221e174051e9E",
        "<app::Job as core::fmt::Debug>::fmt"},
       {"_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar"},
       {"_RINvCs1234_3app4sortmEB2_", "app::sort::<u32>"},
       {"_D3app6worker3runFiZv", "app.worker.run(int)"},
       {"_Dmain", "D main"},
       {"_Do_nothing", ""},
       {"_Read", ""},
       {"_Zebra", ""}});
}

TEST_F(Demanglers, KnowJavaAndOcaml) {
  expect_names(
      {{"Ljava/lang/StringLatin1;equals([B[B)Z", "java.lang.StringLatin1.equals(byte[], byte[])"},
       {"Lapp/Grid;<init>([[DLjava/util/Map;J)V",
        "app.Grid.<init>(double[][], java.util.Map, long)"},
       {"Lapp/Main;run()V", "app.Main.run()"},
       {"Lapp/Main;cut(I", ""},
       {"Lapp/Main;odd(Q)V", ""},
       {"Lookup", ""},
       {"camlStdlib__array__map_154", "Stdlib.array.map_154"},
       {"camlApp__$2b$2b_22$", "App.++_22$"},
       {"caml_alloc", ""},
       {"caml", ""}});
}

TEST_F(Demanglers, KnowEachOfOcamlsSeparators) {
  expect_names({{"camlFoo$add_12", "Foo.add_12"},
                {"camlFoo$Bar$face_1", "Foo.Bar.face_1"},
                {"camlStdlib__List$cc__dd_2", "Stdlib.List.cc__dd_2"},
                {"camlFoo$$$2b$$2b_3", "Foo.++_3"},
                {"camlFoo$$2b$2b_4", "Foo.++_4"},
                {"camlFoo$add$$27_5", "Foo.add'_5"},
                {"camlStdlib__List.a__b_6", "Stdlib.List.a__b_6"},
                {"camlFoo.$2b_7", "Foo.+_7"},
                {"camlFoo.caf$c3$a9_8", "Foo.café_8"}});
}

std::string in_base(std::size_t number, std::string_view digits) {
  const auto last = digits[number % digits.size()];
  return (number < digits.size() ? "" : in_base(number / digits.size(), digits)) + last;
}

// Each of these is a type whose every level holds the one below it twice.
constexpr std::size_t levels = 40;

std::string doubling_cxx_type(std::size_t earlier_substitutions) {
  const auto substitution = [&](std::size_t index) {
    return "S" +
           in_base(earlier_substitutions + index - 1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") + "_";
  };
  std::string type = "1PI";
  for (std::size_t level = 1; level < levels; ++level) type += substitution(0) + "I";
  type += "iiE";
  for (std::size_t level = 1; level < levels; ++level) type += substitution(level) + "E";
  return type;
}

std::string doubling_rust_name() {
  std::string name = "INvC3app3hot";
  const std::size_t start = name.size();
  name += std::string(levels, 'T') + "llE";
  for (std::size_t level = levels - 1; level != 0; --level) {
    name += "B" +
            in_base(start + level - 1,
                    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ") +
            "_E";
  }
  return "_R" + name + "E";
}

std::string doubling_d_name() {
  std::string name = "_D3app3hotF";
  const std::size_t start = name.size();
  name += std::string(levels, 'H') + "ii";
  for (std::size_t level = levels - 1; level != 0; --level) {
    auto distance = in_base(name.size() - start - level, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    distance.back() += 'a' - 'A';
    name += "Q" + distance;
  }
  return name + "Zv";
}

TEST_F(Demanglers, AbridgeNamesThatWouldNeverEnd) {
  using ::testing::MatchesRegex;
  record({"_Z3hotI" + doubling_cxx_type(1) + "EvPT_", "_ZN3BoxI" + doubling_cxx_type(1) + "E3runEv",
          "_ZN3BoxI" + doubling_cxx_type(1) + "iE3runEv",
          "_ZN3BoxIDp" + doubling_cxx_type(1) + "E4packEv", doubling_rust_name(),
          "_RNvMINvC3app3BoxFGzzzzzzzzzz_EuEu3run", doubling_d_name()});
  const auto names = names_by();
  ASSERT_THAT(names,
              ElementsAre(MatchesRegex("hot<...>#.*"), MatchesRegex("Box<...>::run#.*"),
                          MatchesRegex("Box<...>::run#.*"), MatchesRegex("Box<...>::pack#.*"),
                          MatchesRegex("app::hot...#.*"), MatchesRegex("app::Box::run...#.*"),
                          MatchesRegex("app.hot...#.*")));
  EXPECT_NE(names[1], names[2]);
}

TEST_F(Demanglers, OfThirdPartiesAreAbridgedToo) {
  record({"_Z4longv"});
  EXPECT_THAT(names_by("perfhost --plugin $BUILD/tests/names/plugins/stumbling-demangler.so"),
              ElementsAre(::testing::MatchesRegex("scope::x{193}...x{195}::run#[0-9a-f]{8}")));
}

TEST_F(Demanglers, AreLoadedOnlyForTheirNames) {
  record({"main", "camlApp__go_1"});
  const auto loaded =
      output_of("LD_DEBUG=files perfhost script -F ip,sym 2>&1 | grep 'calling init'");
  EXPECT_THAT(loaded, HasSubstr("ocaml-demangler"));
  EXPECT_THAT(loaded, Not(HasSubstr("native-demanglers")));
}

TEST_F(Demanglers, MayBeAThirdPartys) {
  record({"__solver_MOD_step", "__errno_location"});
  EXPECT_THAT(names_by("perfhost --plugin $BUILD/sdk/examples/fortran.so"),
              ElementsAre("solver::step", "__errno_location"));
}

TEST_F(Demanglers, ThatFailAreNamedOnceAndLeftOut) {
  record({"_Z4evilv", "_Z3onev", "_Z3twov"});
  const std::string tool = "perfhost --plugin $BUILD/tests/names/plugins/stumbling-demangler.so";
  EXPECT_THAT(names_by(tool), ElementsAre("red?[31m?", "one", "two"));
  EXPECT_THAT(content_lines(run(tool + " script").err),
              ElementsAre(HasSubstr("demangler 'stumbling': out of ideas")));
}

}  // namespace
}  // namespace perfhost::test

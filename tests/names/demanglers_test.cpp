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

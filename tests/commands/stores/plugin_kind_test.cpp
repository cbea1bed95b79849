// Stores of third parties.
#include "dispatcher.hpp"
#include "stores.hpp"

namespace perfhost::test {
namespace {

using StoreKind = Sandbox;

TEST_F(StoreKind, ANewStoreWorks) {
  output_of(
      "perfhost plugins new store my-own && "
      "cmake -S my-own -B out -G Ninja -DCMAKE_BUILD_TYPE=Debug >&2 && cmake --build out >&2");
  EXPECT_THAT(lines_of("perfhost plugins check out/my-own.so"), ElementsAre("store/1 my-own ok"));
  const std::string tool = "perfhost --plugin out/my-own.so store ";
  output_of(tool + "create my-own://a.db,b.db --retention 3");
  const std::array<const char*, 2> words{"perfhost", nullptr};
  host::Dispatcher own({{folder / "out/my-own.so"}, {}, PLUGIN_FOLDER}, words.data());
  Store({Host(&own.interface()),
         "my-own://" + (folder / "a.db,").string() + (folder / "b.db").string()})
      .write(window_of(days_ago(1), "api", {{"main;work", 7}}));
  for (const auto* location : {"my-own://a.db,b.db", "a.db", "b.db"})
    EXPECT_THAT(output_of(tool + "list " + location),
                ::testing::ContainsRegex("7 samples .* 3 days"));
  expect_failure(tool + "list my-own://a.db", "expected two stores");
}

TEST_F(StoreKind, TheBundledOnesPassTheCheck) {
  for (const std::string name : {"sqlite", "clickhouse"}) {
    EXPECT_THAT(lines_of("perfhost plugins check " PLUGIN_FOLDER "/store-" + name + ".so"),
                ElementsAre("store/1 " + name + " ok"));
  }
}

TEST_F(StoreKind, CheckFindsFaults) {
  write("odd.c", R"(#include <perfhost/store.h>
static perfhost_status refuse(const perfhost_store_access* access, void** state) {
  return (perfhost_status){1, access->location};
}
#define ANY (void*)refuse
static const perfhost_store whole = {sizeof(whole), refuse, ANY, ANY, ANY, ANY, ANY, ANY, ANY, ANY};
static const perfhost_store part = {sizeof(part), refuse};
#define PROVIDERS(PROVIDE) PROVIDE(PERFHOST_STORE_1, "a_b", "Odd", &whole) \
  PROVIDE(PERFHOST_STORE_1, "part", "Odd", &part) PROVIDE(PERFHOST_STORE_1, "open", "Odd", &whole)
PERFHOST_C_PLUGIN(PROVIDERS))");
  output_of("gcc -w -shared -fPIC -I $SOURCE/sdk/include odd.c -o odd.so");
  const auto outcome = run("perfhost plugins check odd.so");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(content_lines(outcome.out),
              ::testing::UnorderedElementsAre(HasSubstr("a_b its name is no scheme"),
                                              HasSubstr("part it lacks a required function"),
                                              HasSubstr("open its message shows the password")));
}

}  // namespace
}  // namespace perfhost::test

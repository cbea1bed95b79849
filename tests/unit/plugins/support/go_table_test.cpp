#include "support/go_table.hpp"

#include <gmock/gmock.h>

#include "support/go_program.hpp"

namespace perfhost {
namespace {

using test::GoProgram;
using GoReleases = ::testing::TestWithParam<int>;

TEST_P(GoReleases, HaveTheirTablesRead) {
  const int release = GetParam();
  const GoProgram program(release);
  const auto table = GoTable::find(program.bytes());
  ASSERT_TRUE(table);
  EXPECT_EQ(table->format(), release < 18   ? GoFormat::go1_16
                             : release < 20 ? GoFormat::go1_18
                                            : GoFormat::go1_20);
  EXPECT_EQ(table->address_of(GoProgram::entry - GoProgram::base), GoProgram::entry);
  EXPECT_FALSE(table->function_at(GoProgram::entry - 1));
  EXPECT_FALSE(table->function_at(GoProgram::entry + 32));  // Padding.

  const auto function = table->function_at(GoProgram::entry + 31);
  ASSERT_TRUE(function);
  EXPECT_EQ(function->name, "main.hot");
  EXPECT_EQ(function->entry, GoProgram::entry);
  EXPECT_EQ(function->writes_sp, release >= 17);
  EXPECT_FALSE(function->is_top_frame);
  EXPECT_EQ(table->sp_delta(*function, GoProgram::entry + 15), 0);
  EXPECT_EQ(table->sp_delta(*function, GoProgram::entry + 16), 24);

  using ::testing::FieldsAre;
  const auto own = FieldsAre("main.hot", "/m.go", 10, release < 20 ? 0 : 9);
  EXPECT_THAT(table->frames_at(*function, GoProgram::entry), ::testing::ElementsAre(own));
  EXPECT_THAT(
      table->frames_at(*function, GoProgram::entry + 16),
      ::testing::ElementsAre(FieldsAre("main.inner", "/m.go", 3, release < 20 ? 0 : 2), own));
}

INSTANTIATE_TEST_SUITE_P(All, GoReleases, ::testing::Values(16, 17, 18, 20, 26));

TEST(GoTable, OfAnUnknownFormatIsNotRead) {
  auto bytes = GoProgram(20).bytes();
  bytes.at(bytes.find("\xf1\xff\xff\xff")) = '\xf2';
  EXPECT_FALSE(GoTable::find(bytes));
}

}  // namespace
}  // namespace perfhost

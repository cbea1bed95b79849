#include "engine/symbols/elf/elf_file.hpp"

#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using ElfFiles = Sandbox;

TEST_F(ElfFiles, ABinaryThatShrinksReadsAsZeros) {
  output_of("cp $BUILD/tests/programs/demo-program app");
  const auto file = symbols::ElfFile::open(folder / "app");
  ASSERT_TRUE(file);
  const auto text = file->section(".debug_info")->bytes();
  ASSERT_NE(text.find_first_not_of('\0'), std::string_view::npos);
  output_of("truncate -s 100 app");
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(text.find_first_not_of('\0'), std::string_view::npos);
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), HasSubstr("a binary shrank"));
}

}  // namespace
}  // namespace perfhost::test

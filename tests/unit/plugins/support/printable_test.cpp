#include "support/printable.hpp"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

namespace perfhost {
namespace {

TEST(Printable, KeepsTheTextOfAnyLanguage) {
  const std::string text = "operator()<é, 日本語, שלום, 🔥> ~";
  EXPECT_TRUE(is_printable_text(text));
  EXPECT_EQ(printable(text), text);
}

TEST(Printable, ReplacesWhatATerminalWouldActOnWhereverItStands) {
  for (const std::string odd :
       {"\033", "\r", "\n", "\t", "\x7f", "\xc2\x85", "\xc2\x9b", "\xd8\x9c", "\xe2\x80\x8f",
        "\xe2\x80\xa8", "\xe2\x80\xae", "\xe2\x81\xa6", "\x9b", "\xc3", "\xff"}) {
    for (std::size_t place = 0; place <= 40; ++place) {
      const std::string plain(40, 'a');
      EXPECT_FALSE(is_printable_text(std::string(plain).insert(place, odd)));
      EXPECT_EQ(printable(std::string(plain).insert(place, odd)),
                std::string(plain).insert(place, "?"));
    }
  }
}

TEST(Printable, TakesNoDisguiseForACharacter) {
  EXPECT_EQ(printable("\xc0\x9b|\xed\xa0\x80|\xf4\x90\x80\x80"),
            "??|??"
            "?|????");
}

TEST(Printable, LinesKeepTheirLayout) {
  EXPECT_EQ(printable_lines("a\tb\r\n\xe6\nc"), "a\tb?\n?\nc");
}

TEST(Printable, JsonKeepsItsMeaning) {
  const nlohmann::json value = {"é\033\x7f\xc2\x9b\xe2\x80\xae\n"};
  const auto text = printable_json(value.dump());
  EXPECT_TRUE(is_printable_text(text));
  EXPECT_EQ(nlohmann::json::parse(text), value);
}

}  // namespace
}  // namespace perfhost

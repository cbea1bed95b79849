#include "engine/base/ids.hpp"

#include <gtest/gtest.h>

#include <string>

namespace perfhost {
namespace {

template <typename Left, typename Right>
constexpr bool can_compare = requires(Left left, Right right) { left == right; };

template <typename Values, typename Key>
constexpr bool can_look_up = requires(Values values, Key key) { values[key]; };

using NamesOfFiles = IdTable<FileId, std::vector<std::string>>;

TEST(Ids, OfDifferentKindsDoNotMix) {
  static_assert(!std::is_convertible_v<std::uint32_t, FileId>);
  static_assert(!std::is_constructible_v<FileId, ThreadId>);
  static_assert(!std::is_assignable_v<FileId&, ThreadId>);
  static_assert(can_compare<FileId, FileId> && !can_compare<FileId, ThreadId>);
  static_assert(can_look_up<NamesOfFiles, FileId>);
  static_assert(!can_look_up<NamesOfFiles, ThreadId> && !can_look_up<NamesOfFiles, std::uint32_t>);
  EXPECT_NE(FileId::none(), FileId());
}

TEST(Ids, CountFromZeroAndReadAsTheSdksNumbers) {
  NamesOfFiles names;
  const std::vector ids{names.add("a"), names.add("b"), names.next_id()};
  EXPECT_EQ(names[ids[1]], "b");
  for (std::uint32_t index = 0; index < ids.size(); ++index)
    EXPECT_EQ(numbers_of(ids.data())[index], index);
}

}  // namespace
}  // namespace perfhost

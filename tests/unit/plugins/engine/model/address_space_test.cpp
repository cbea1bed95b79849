#include "engine/model/address_space.hpp"

#include <gmock/gmock.h>

#include <array>
#include <vector>

#include "support/dice.hpp"

namespace perfhost::model {
namespace {

// A space, and beside it the mapping of each address. No two mappings have the same file.
struct CheckedSpace {
  void change(test::Dice& dice, FileId file) {
    const std::size_t start = dice.below(owners.size());
    const std::size_t end = std::min<std::size_t>(start + dice.below(20), owners.size());
    Mapping mapping;
    if (dice.one_in(4)) {
      space.unmap(start, end);
    } else {
      mapping = {.end = end, .bias = dice.word(), .file = file};
      space.map(start, mapping);
      mapping.length = end - start;
    }
    std::fill(owners.begin() + start, owners.begin() + end, mapping);
  }

  using Piece = std::array<std::uint64_t, 5>;
  static Piece piece_of(const Mapping& of) {
    return {of.start, of.end, of.file, of.bias, of.length};
  }

  void check() const {
    std::vector<Piece> expected;
    for (std::uint64_t address = 0; address < owners.size(); ++address) {
      const auto& owner = owners[address];
      const auto* found = space.find(address);
      ASSERT_EQ(found != nullptr ? found->file : unknown_file, owner.file) << address;
      if (owner.file != unknown_file) {
        if (address == 0 || owners[address - 1].file != owner.file) {
          expected.push_back({address, 0, owner.file, owner.bias, owner.length});
        }
        expected.back()[1] = address + 1;
      }
      const auto* last = space.last_from(address);
      ASSERT_EQ(last == nullptr, expected.empty()) << address;
      ASSERT_TRUE(last == nullptr || last->start == expected.back()[0]) << address;
    }
    std::vector<Piece> pieces;
    space.for_each([&](const Mapping& mapping) { pieces.push_back(piece_of(mapping)); });
    ASSERT_EQ(pieces, expected);
  }

  AddressSpace space;
  std::array<Mapping, 64> owners{};
};

TEST(AddressSpace, EqualsAnArrayOfAddresses) {
  test::Dice dice(1);
  CheckedSpace checked;
  for (FileId file(1); file < 2000; ++file) {
    checked.change(dice, file);
    ASSERT_NO_FATAL_FAILURE(checked.check()) << "step " << file;
  }
}

TEST(AddressSpace, CopiesAreIndependent) {
  for (unsigned seed = 0; seed < 5; ++seed) {
    test::Dice dice(seed);
    std::array<CheckedSpace, 5> copies;
    for (FileId file(1); file < 300; ++file) {
      auto& changed = copies.at(dice.below(copies.size()));
      if (dice.one_in(5)) changed = copies.at(dice.below(copies.size()));
      changed.change(dice, file);
      for (const auto& copy : copies) ASSERT_NO_FATAL_FAILURE(copy.check()) << "step " << file;
    }
  }
}

TEST(AddressSpace, AChangedCopySharesNearlyAllMappings) {
  constexpr std::uint64_t count = 4000;
  AddressSpace parent;
  for (std::uint64_t at = 0; at < count; ++at) parent.map(at, {.end = at + 1, .file = FileId(1)});
  AddressSpace child = parent;
  child.unmap(count / 2, count / 2 + 1);
  std::uint64_t own = 0;
  for (std::uint64_t at = 0; at < count; ++at) own += child.find(at) != parent.find(at) ? 1 : 0;
  EXPECT_THAT(own, ::testing::AllOf(::testing::Gt(0), ::testing::Lt(count / 20)));
}

TEST(AddressSpace, ReachesTheTopAndIgnoresBackwardRanges) {
  AddressSpace space;
  space.map(UINT64_MAX - 9, {.end = UINT64_MAX, .file = FileId(1)});
  space.map(UINT64_MAX - 5, {.end = 3, .file = FileId(2)});
  ASSERT_NE(space.find(UINT64_MAX - 1), nullptr);
  EXPECT_EQ(space.find(UINT64_MAX - 1)->file, FileId(1));
  EXPECT_EQ(space.find(1), nullptr);
  EXPECT_EQ(space.last_start(), UINT64_MAX - 9);
}

}  // namespace
}  // namespace perfhost::model

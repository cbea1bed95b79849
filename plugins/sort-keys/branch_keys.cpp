// Keys on the two ends of a branch, and on how it went.
#include "code_text.hpp"

namespace {

using perfhost::Branch;
using perfhost::KeyText;
using perfhost::Location;
using perfhost::Profile;
using End = std::uint32_t Branch::*;

// Branches far outnumber their locations, so each location is looked at once.
template <End Which, typename Aspect>
class EndKey {
 public:
  EndKey(const Profile& profile, const perfhost::Host& host)
      : profile_(profile), aspect_(profile, host) {}

  std::uint64_t value(const Branch& branch) {
    const auto [entry, is_new] = values_.try_emplace(branch.*Which);
    if (is_new) entry->second = aspect_.value(profile_.location(branch.*Which));
    return entry->second;
  }

  KeyText describe(std::uint64_t value) const { return aspect_.describe(value); }

 private:
  Profile profile_;
  Aspect aspect_;
  std::unordered_map<std::uint32_t, std::uint64_t> values_;
};

struct Aspect {
  Aspect(const Profile& recording, const perfhost::Host& host)
      : profile(recording), source(recording, host) {}
  KeyText describe(std::uint64_t value) const { return {texts.text(value), {}}; }

  Profile profile;
  perfhost::keys::SourceText source;
  perfhost::StringValues texts;
};

struct File : Aspect {
  using Aspect::Aspect;
  std::uint64_t value(const Location& location) {
    return texts.value(profile.file(location.file).name);
  }
};

struct Line : Aspect {
  using Aspect::Aspect;
  std::uint64_t value(const Location& location) { return texts.value(source.line(location)); }
};

struct Function : Aspect {
  using Aspect::Aspect;
  static std::uint64_t value(const Location& location) { return location.symbol; }
  KeyText describe(std::uint64_t id) const {
    return perfhost::keys::describe_symbol(profile.symbol(static_cast<std::uint32_t>(id)));
  }
};

struct Address : Aspect {
  using Aspect::Aspect;
  static std::uint64_t value(const Location& location) { return location.id; }
  KeyText describe(std::uint64_t id) const {
    const auto location = profile.location(static_cast<std::uint32_t>(id));
    const auto symbol = profile.symbol(location.symbol);
    if (symbol.unknown)
      return perfhost::keys::with_mode(symbol.mode, fmt::format("{:#018x}", location.address));
    return perfhost::keys::with_mode(
        symbol.mode, fmt::format("{}+{:#x}", symbol.name, location.address - symbol.start));
  }
};

std::string_view prediction(const Branch& branch) {
  if ((branch.flags & PERFHOST_BRANCH_MISPREDICTED) != 0) return "Y";
  return (branch.flags & PERFHOST_BRANCH_PREDICTED) != 0 ? "N" : "N/A";
}

std::string_view transaction(const Branch& branch) {
  return (branch.flags & PERFHOST_BRANCH_IN_TRANSACTION) != 0 ? "T" : ".";
}
std::string_view abort_mark(const Branch& branch) {
  return (branch.flags & PERFHOST_BRANCH_ABORT) != 0 ? "A" : ".";
}

struct CyclesKey {
  static constexpr auto column_type = PERFHOST_COLUMN_UNSIGNED;
  static constexpr auto flags = PERFHOST_KEY_DESCENDS;

  explicit CyclesKey(const Profile& /*profile*/) {}
  std::uint64_t value(const Branch& branch) const { return perfhost::cycles_of(branch); }
  KeyText describe(std::uint64_t cycles) const { return {{}, cycles == 0 ? "-" : ""}; }
};

template <typename Aspect>
using From = EndKey<&Branch::from, Aspect>;
template <typename Aspect>
using To = EndKey<&Branch::to, Aspect>;
using perfhost::sort_key;

}  // namespace

PERFHOST_PLUGIN(
    sort_key<From<File>>("dso_from", "Source Shared Object", "The file that a branch left"),
    sort_key<To<File>>("dso_to", "Target Shared Object", "The file that a branch reached"),
    sort_key<From<Function>>("symbol_from", "Source Symbol", "The function that a branch left"),
    sort_key<To<Function>>("symbol_to", "Target Symbol", "The function that a branch reached"),
    sort_key<From<Line>>("srcline_from", "From Source:Line", "The source line that a branch left"),
    sort_key<To<Line>>("srcline_to", "To Source:Line", "The source line that a branch reached"),
    sort_key<From<Address>>("addr_from", "Source Address", "The instruction that branched"),
    sort_key<To<Address>>("addr_to", "Target Address", "The instruction that a branch reached"),
    sort_key<prediction>("mispredict", "Branch Mispredicted", "Whether a branch was mispredicted"),
    sort_key<transaction>("in_tx", "Branch in transaction",
                          "Whether a branch was in a memory transaction"),
    sort_key<abort_mark>("abort", "Transaction abort",
                         "Whether a branch aborted a memory transaction"),
    sort_key<CyclesKey>("cycles", "Basic Block Cycles", "The cycles since the branch before"))

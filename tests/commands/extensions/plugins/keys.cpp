// One key over a stack in each form that people write, and a key and a format that have options.
#include <perfhost/format.hpp>
#include <perfhost/options.hpp>
#include <perfhost/sort_key.hpp>

namespace {

using perfhost::Profile;
using perfhost::Stack;

// Each of these gives the caller of the sampled function.

std::string_view by_reference(const Stack& stack) {
  return stack.size() > 1 ? stack[1].name : "none";
}
std::string by_value(Stack stack) { return std::string(by_reference(stack)); }
std::string_view without_exceptions(const Stack& stack) noexcept { return by_reference(stack); }

std::string_view profile_after(const Stack& stack, const Profile& profile) {
  const auto frames = profile.frames(stack.id);
  return frames.size() > 1 ? frames[1].name : "none";
}

std::string_view profile_before(const Profile& profile, Stack stack) {
  return profile_after(stack, profile);
}

constexpr auto lambda = [](const Stack& stack) { return by_reference(stack); };

struct PlainClass {
  std::string value(const Stack& stack) { return last = by_reference(stack); }
  std::string last;
};

struct ClassWithProfile {
  explicit ClassWithProfile(const Profile& source) : profile(source) {}
  std::string value(const Stack& stack) const { return std::string(profile_after(stack, profile)); }
  const Profile& profile;
};

struct MemberWithProfile {
  // NOLINTNEXTLINE(bugprone-exception-escape)
  static std::string_view value(const Stack& stack, const Profile& profile) noexcept {
    return profile_after(stack, profile);
  }
};

std::size_t height(const Stack& stack) { return stack.size(); }

struct Prefix {
  Prefix(const Profile& /*profile*/, const perfhost::Host& host) {
    if (const auto given = host.option("letters", "prefix.letters"))
      letters = given->parse(perfhost::parse_number<std::size_t>);
  }
  std::string_view value(const perfhost::Symbol& symbol) const {
    return symbol.name.substr(0, letters);
  }
  std::size_t letters = 1;
};

struct RowCount {
  explicit RowCount(const perfhost::Output& destination) : output(destination) {}
  void write(const perfhost::Table& table) const {
    output.write(std::to_string(table.row_count()) +
                 (output.host().flag("shout") ? " ROWS\n" : " rows\n"));
  }
  perfhost::Output output;
};

}  // namespace

PERFHOST_PLUGIN(perfhost::sort_key<by_reference>("by_reference", "Caller"),
                perfhost::sort_key<by_value>("by_value", "Caller"),
                perfhost::sort_key<without_exceptions>("noexcept", "Caller"),
                perfhost::sort_key<profile_after>("profile_after", "Caller"),
                perfhost::sort_key<profile_before>("profile_before", "Caller"),
                perfhost::sort_key<lambda>("lambda", "Caller"),
                perfhost::sort_key<[](Stack stack, const Profile& profile) {
                  return profile_after(stack, profile);
                }>("lambda_in_place", "Caller"),
                perfhost::sort_key<PlainClass>("plain_class", "Caller"),
                perfhost::sort_key<ClassWithProfile>("class_with_profile", "Caller"),
                perfhost::sort_key<MemberWithProfile>("member_with_profile", "Caller"),
                perfhost::sort_key<height>("height", "Height"),
                perfhost::sort_key<Prefix>("prefix", "Prefix"),
                perfhost::option(PERFHOST_SORT_KEY_1, "letters", "COUNT",
                                 "The length of the key 'prefix'"),
                perfhost::format<RowCount>("row-count", "The number of rows"),
                perfhost::option(PERFHOST_FORMAT_1, "shout", "", "Write capitals"))

// The C++ side of stack_filter.h. Most filters are one function:
//
//   void filter(perfhost::Frames&, const perfhost::FilterSetup&);        // to rewrite stacks
//   bool filter(const perfhost::Frames&, const perfhost::FilterSetup&);  // or to choose some
//
// One that has state is a class, which may keep a reference to the setup:
//
//   explicit Filter(const perfhost::FilterSetup&);
//   void filter(perfhost::Frames&);                                      // or bool, likewise
#pragma once

#include <perfhost/stack_filter.h>

#include <optional>
#include <perfhost/host.hpp>
#include <perfhost/profile.hpp>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

namespace perfhost {

// The innermost first.
using Frames = std::vector<StackFrame>;

class FilterSetup {
 public:
  explicit FilterSetup(const perfhost_stack_filter_setup* setup)
      : setup_(received(setup)), profile_(setup_.profile) {}

  std::string_view argument() const { return setup_.argument; }
  Host host() const { return Host(setup_.host); }
  const Profile& profile() const { return profile_; }

  StackFrame make_frame(std::string_view name) const {
    std::uint32_t location = 0;
    check(setup_.make_frame(setup_.self, borrow(name), &location));
    return profile_.stack_frame(location);
  }

 private:
  perfhost_stack_filter_setup setup_;
  Profile profile_;
};

namespace detail {

template <auto Function>
struct FunctionFilter {
  explicit FunctionFilter(const FilterSetup& given) : setup(given) {}
  auto filter(Frames& frames) const { return Function(frames, setup); }

  const FilterSetup& setup;
};

template <typename Filter>
struct FilterState {
  static constexpr bool only_chooses =
      std::is_same_v<decltype(std::declval<Filter&>().filter(std::declval<Frames&>())), bool>;

  explicit FilterState(const perfhost_stack_filter_setup* given) : setup(given), filter(setup) {}

  void apply(const std::uint32_t*& locations, std::uint32_t& count) {
    frames.clear();
    for (const std::uint32_t location : std::span(locations, count)) {
      if (location >= known.size()) known.resize(2 * std::size_t{location} + 1);
      auto& frame = known[location];
      frames.push_back(frame ? *frame : frame.emplace(setup.profile().stack_frame(location)));
    }
    if constexpr (only_chooses) {
      if (!filter.filter(frames)) count = 0;
    } else {
      filter.filter(frames);
      result.clear();
      for (const auto& frame : frames) result.push_back(frame.location);
      locations = result.data();
      count = static_cast<std::uint32_t>(result.size());
    }
  }

  const FilterSetup setup;
  Filter filter;
  std::vector<std::optional<StackFrame>> known;  // By location.
  Frames frames;
  std::vector<std::uint32_t> result;
};

}  // namespace detail

// The filter, and the option --NAME that applies it. One that takes no value has no `value_name`.
template <typename Filter>
constexpr auto stack_filter(std::string_view name, std::string_view value_name,
                            std::string_view help) {
  using State = detail::FilterState<Filter>;
  auto table = sized<perfhost_stack_filter>();
  if (State::only_chooses) table.flags = PERFHOST_STACK_FILTER_ONLY_CHOOSES;
  table.create = [](const perfhost_stack_filter_setup* setup, void** state) {
    return guarded([&] { *state = new State(setup); });
  };
  table.destroy = [](void* state) { delete static_cast<State*>(state); };
  table.filter = [](void* state, const std::uint32_t** locations, std::uint32_t* count) {
    return guarded([&] { static_cast<State*>(state)->apply(*locations, *count); });
  };
  return std::tuple(Provider<perfhost_stack_filter>{PERFHOST_STACK_FILTER_1, name, help, table},
                    option(PERFHOST_STACK_FILTER_1, name, value_name, help));
}

template <auto Function>
constexpr auto stack_filter(std::string_view name, std::string_view value_name,
                            std::string_view help) {
  return stack_filter<detail::FunctionFilter<Function>>(name, value_name, help);
}

}  // namespace perfhost

// The C++ side of sort_key.h.
//
// Most keys are one function from a Sample, Branch, Thread, Stack, Location, SourceLine, Symbol or
// File to a string or an integer. It may take the Profile too, before or after. A key that has
// state or options is a class:
//
//   explicit Key(const perfhost::Profile&);           // and then a Host, if it has options
//   std::string value(const perfhost::Symbol&);       // or any other of the eight
//
// To give its cells labels, or to save making text, it returns a std::uint64_t and describes it:
//
//   perfhost::KeyText describe(std::uint64_t value);
//   static constexpr auto column_type = PERFHOST_COLUMN_SIGNED;   // only if not text
//   static constexpr auto flags = PERFHOST_KEY_IS_SUMMED;         // only if it has any
//
// A family of keys is a class that has these in place of that constructor:
//
//   static std::vector<perfhost::KeyMember> members(const Profile&, std::string_view typed);
//   Key(const perfhost::Profile&, const perfhost::Host&, const perfhost::KeyMember&);
//
// `members` may take a Host after the Profile.
//
// A key may keep references to the arguments of its constructor. It is called from one thread,
// unless it is declared as `concurrent(sort_key<...>(...))`: see PERFHOST_KEY_IS_CONCURRENT.
#pragma once

#include <perfhost/sort_key.h>

#include <deque>
#include <mutex>
#include <perfhost/host.hpp>
#include <perfhost/profile.hpp>
#include <string>
#include <type_traits>
#include <unordered_map>

namespace perfhost {

struct KeyText {
  std::string text;
  std::string label;
};

struct KeyMember {
  std::uint32_t event;
  std::uint32_t column_type;
  std::string name;
  std::string heading;
};

// Numbers distinct strings, so that they can be a key's values.
class StringValues {
 public:
  std::uint64_t value(std::string_view text) {
    if (const auto known = values_.find(text); known != values_.end()) return known->second;
    return values_.emplace(texts_.emplace_back(text), values_.size()).first->second;
  }
  const std::string& text(std::uint64_t value) const { return texts_.at(value); }

 private:
  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, std::uint64_t> values_;
};

namespace detail {

template <typename Subject>
struct Dependency {
  static_assert(
      sizeof(Subject) == 0,
      "a key takes a Sample, Branch, Thread, Stack, Location, SourceLine, Symbol or File");
};

template <std::uint32_t Kind, auto Describe>
struct DependencyOnId {
  static constexpr std::uint32_t kind = Kind;
  static auto subject(const Profile& profile, std::uint32_t id) { return (profile.*Describe)(id); }
};

template <>
struct Dependency<Sample> {
  static constexpr std::uint32_t kind = PERFHOST_DEPENDS_ON_SAMPLE;
};
template <>
struct Dependency<Branch> {
  static constexpr std::uint32_t kind = PERFHOST_DEPENDS_ON_BRANCH;
};
template <>
struct Dependency<Stack> {
  static constexpr std::uint32_t kind = PERFHOST_DEPENDS_ON_STACK;
};
template <>
struct Dependency<Thread> : DependencyOnId<PERFHOST_DEPENDS_ON_THREAD, &Profile::thread> {};
template <>
struct Dependency<Location> : DependencyOnId<PERFHOST_DEPENDS_ON_LOCATION, &Profile::location> {};
template <>
struct Dependency<SourceLine>
    : DependencyOnId<PERFHOST_DEPENDS_ON_LOCATION, &Profile::source_line> {};
template <>
struct Dependency<Symbol> : DependencyOnId<PERFHOST_DEPENDS_ON_SYMBOL, &Profile::symbol> {};
template <>
struct Dependency<File> : DependencyOnId<PERFHOST_DEPENDS_ON_FILE, &Profile::file> {};

// The one parameter that is not the Profile.
template <typename First, typename...>
struct NotProfile : std::type_identity<First> {};
template <typename Second>
struct NotProfile<Profile, Second> : std::type_identity<Second> {};

template <typename... Parameters>
using Other = typename NotProfile<std::remove_cvref_t<Parameters>...>::type;

template <typename Result, typename... Parameters>
Other<Parameters...> subject_of(Result (*)(Parameters...));
template <typename Result, typename Key, typename... Parameters>
Other<Parameters...> subject_of(Result (Key::*)(Parameters...));
template <typename Result, typename Key, typename... Parameters>
Other<Parameters...> subject_of(Result (Key::*)(Parameters...) const);
template <typename Lambda>
auto subject_of(Lambda) -> decltype(subject_of(&Lambda::operator()));

template <auto Function>
struct FunctionKey {
  static_assert(
      requires { subject_of(Function); },
      "a key's parameter needs a type, such as `const perfhost::Stack&`, not `auto`");
  using Subject = decltype(subject_of(Function));

  static decltype(auto) value(const Subject& subject, [[maybe_unused]] const Profile& profile) {
    if constexpr (std::is_invocable_v<decltype(Function), const Subject&>) {
      return Function(subject);
    } else if constexpr (std::is_invocable_v<decltype(Function), const Subject&, const Profile&>) {
      return Function(subject, profile);
    } else {
      return Function(profile, subject);
    }
  }
};

template <typename Key>
using SubjectOf = decltype(subject_of(&Key::value));

template <typename Key>
decltype(auto) call_value(Key& key, const SubjectOf<Key>& subject,
                          [[maybe_unused]] const Profile& profile) {
  if constexpr (requires { key.value(subject); }) {
    return key.value(subject);
  } else if constexpr (requires { key.value(subject, profile); }) {
    return key.value(subject, profile);
  } else {
    return key.value(profile, subject);
  }
}

template <typename Key>
using ValueOf = std::remove_cvref_t<decltype(call_value(
    std::declval<Key&>(), std::declval<const SubjectOf<Key>&>(), std::declval<const Profile&>()))>;

template <typename Key>
constexpr bool describes = requires(Key key) { key.describe(std::uint64_t()); };

template <typename Key>
constexpr std::uint32_t column_type_of() {
  if constexpr (requires { Key::column_type; }) {
    return Key::column_type;
  } else if constexpr (describes<Key> || !std::is_integral_v<ValueOf<Key>>) {
    return PERFHOST_COLUMN_TEXT;
  } else {
    return std::is_signed_v<ValueOf<Key>> ? PERFHOST_COLUMN_SIGNED : PERFHOST_COLUMN_UNSIGNED;
  }
}

// Stacks share most of their locations, so each is described once.
class FrameCache {
 public:
  // Valid until the next call.
  std::span<const StackFrame> of(const Profile& profile, std::uint32_t stack) {
    frames_.clear();
    while (stack != PERFHOST_NO_STACK) {
      const auto [location, caller] = profile.frame(stack);
      auto& known = by_location_[location];
      if (known.empty()) {
        for (const std::uint32_t level : profile.expand_inlines(location))
          known.push_back(profile.stack_frame(level));
      }
      frames_.insert(frames_.end(), known.begin(), known.end());
      stack = caller;
    }
    return frames_;
  }

 private:
  std::unordered_map<std::uint32_t, std::vector<StackFrame>> by_location_;
  std::vector<StackFrame> frames_;
};

template <typename Key>
struct KeyState {
  using Depends = Dependency<SubjectOf<Key>>;

  KeyState(const perfhost_host* caller, const perfhost_profile* source)
      : host(caller), profile(source), key(make_key(profile, host)) {}
  KeyState(const perfhost_host* caller, const perfhost_profile* source, KeyMember chosen)
      : host(caller), profile(source), member(std::move(chosen)), key(profile, host, member) {}

  static Key make_key(const Profile& profile, const Host& host) {
    if constexpr (std::is_constructible_v<Key, Profile, Host>) {
      return Key(profile, host);
    } else if constexpr (std::is_constructible_v<Key, Profile>) {
      return Key(profile);
    } else {
      return Key();
    }
  }

  std::uint64_t value_of(const SubjectOf<Key>& subject) {
    if constexpr (std::is_integral_v<ValueOf<Key>>) {
      return static_cast<std::uint64_t>(call_value(key, subject, profile));
    } else {
      const auto& text = call_value(key, subject, profile);
      const std::scoped_lock lock(strings_mutex);
      return strings.value(text);
    }
  }

  void compute(const perfhost_key_input& input, std::uint64_t* values) {
    if constexpr (Depends::kind == PERFHOST_DEPENDS_ON_SAMPLE) {
      const Samples samples(input.samples);
      for (std::uint32_t row = 0; row < input.count; ++row) values[row] = value_of(samples[row]);
    } else if constexpr (Depends::kind == PERFHOST_DEPENDS_ON_BRANCH) {
      const Samples samples(input.samples);
      for (std::uint32_t row = 0; row < input.count; ++row)
        values[row] = value_of(samples[row].branches.front());
    } else if constexpr (Depends::kind == PERFHOST_DEPENDS_ON_STACK) {
      const std::unique_lock lock(frames_mutex, std::try_to_lock);
      FrameCache spare;
      auto& cache = lock ? frames : spare;
      for (std::uint32_t row = 0; row < input.count; ++row) {
        values[row] = value_of({input.ids[row], cache.of(profile, input.ids[row])});
      }
    } else {
      for (std::uint32_t row = 0; row < input.count; ++row) {
        values[row] = value_of(Depends::subject(profile, input.ids[row]));
      }
    }
  }

  void describe(std::uint64_t value, perfhost_key_text* result) {
    thread_local KeyText last_text;
    if constexpr (describes<Key>) {
      last_text = key.describe(value);
    } else if constexpr (!std::is_integral_v<ValueOf<Key>>) {
      last_text = {strings.text(value), {}};
    }
    auto text = sized<perfhost_key_text>();
    text.text = borrow(last_text.text);
    text.label = borrow(last_text.label);
    perfhost_copy_struct(result, &text);
  }

  Host host;
  Profile profile;
  KeyMember member{};
  Key key;
  std::mutex strings_mutex;
  StringValues strings;
  std::mutex frames_mutex;
  FrameCache frames;
};

template <typename Key>
std::vector<KeyMember> members_of(const Profile& profile,
                                  [[maybe_unused]] const perfhost_host* host,
                                  std::string_view typed) {
  if constexpr (requires { Key::members(profile, typed); }) {
    return Key::members(profile, typed);
  } else {
    return Key::members(profile, Host(host), typed);
  }
}

template <typename Key>
constexpr perfhost_sort_key key_table() {
  using State = KeyState<Key>;
  auto table = sized<perfhost_sort_key>();
  table.depends_on = State::Depends::kind;
  table.column_type = column_type_of<Key>();
  if constexpr (requires { Key::flags; }) table.flags = Key::flags;
  table.destroy = [](void* state) { delete static_cast<State*>(state); };
  table.compute = [](void* state, const perfhost_key_input* input, std::uint64_t* values) {
    return guarded([&] { static_cast<State*>(state)->compute(received(input), values); });
  };
  table.describe = [](void* state, std::uint64_t value, perfhost_key_text* text) {
    return guarded([&] { static_cast<State*>(state)->describe(value, text); });
  };
  return table;
}

}  // namespace detail

template <typename Key>
constexpr Provider<perfhost_sort_key> sort_key(std::string_view name, const char* heading,
                                               std::string_view summary = {}) {
  auto table = detail::key_table<Key>();
  table.heading = heading;
  table.create = [](const perfhost_host* host, const perfhost_profile* profile, void** state) {
    return guarded([&] { *state = new detail::KeyState<Key>(host, profile); });
  };
  return {PERFHOST_SORT_KEY_1, name, summary.empty() ? heading : summary, table};
}

template <typename Key>
constexpr Provider<perfhost_sort_key> sort_key_family(std::string_view name,
                                                      std::string_view summary) {
  auto table = detail::key_table<Key>();
  table.list_members = [](const perfhost_host* host, const perfhost_profile* profile,
                          const char* typed, void* visitor,
                          perfhost_status (*visit)(void*, const perfhost_key_member*)) {
    return guarded([&] {
      for (const auto& each : detail::members_of<Key>(Profile(profile), host, typed)) {
        const perfhost_key_member member{sizeof(member), each.event, each.column_type,
                                         borrow(each.name), borrow(each.heading)};
        check(visit(visitor, &member));
      }
    });
  };
  table.create_member = [](const perfhost_host* host, const perfhost_profile* profile,
                           const perfhost_key_member* foreign, void** state) {
    return guarded([&] {
      const auto given = received(foreign);
      const KeyMember member{given.event, given.column_type, std::string(view(given.name)),
                             std::string(view(given.heading))};
      *state = new detail::KeyState<Key>(host, profile, member);
    });
  };
  return {PERFHOST_SORT_KEY_1, name, summary, table, PERFHOST_KEY_FAMILY};
}

template <auto Function>
constexpr Provider<perfhost_sort_key> sort_key(std::string_view name, const char* heading,
                                               std::string_view summary = {}) {
  return sort_key<detail::FunctionKey<Function>>(name, heading, summary);
}

constexpr Provider<perfhost_sort_key> concurrent(Provider<perfhost_sort_key> key) {
  key.table.flags |= PERFHOST_KEY_IS_CONCURRENT;
  return key;
}

}  // namespace perfhost

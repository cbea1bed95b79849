// `write-windows STORE` stores sums that it reads from lines such as
//
//   1700000040 host=a,service=api 3 main;serve;parse
//
// which are the start of a minute, labels, samples of a millisecond each, and a stack. The label
// "event" gives the event. A name that ends in "*" is inlined, and "f(int)@a.c" tells f from
// others.
#include <iostream>
#include <perfhost/command.hpp>
#include <perfhost/profile.hpp>
#include <perfhost/store.hpp>
#include <sstream>

namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::string cut_from(std::string& text, char mark) {
  const std::size_t start = std::min(text.find(mark), text.size());
  auto rest = text.substr(start);
  text.resize(start);
  return rest;
}

perfhost::StoredFrame frame_of(std::string name) {
  perfhost::StoredFrame frame{
      .file = "/bin/app", .file_kind = PERFHOST_FILE_PROGRAM, .mode = PERFHOST_MODE_USER};
  if (!cut_from(name, '*').empty()) frame.flags = PERFHOST_STORED_INLINED;
  frame.declared_in = cut_from(name, '@').erase(0, 1);
  frame.parameters = cut_from(name, '(');
  frame.function = name;
  return frame;
}

void add_sum(perfhost::StoredProfile& profile, const std::string& labels, std::uint64_t samples,
             const std::string& stack) {
  auto& series = profile.series.emplace_back(perfhost::Series{"cpu-clock", "nanoseconds"});
  for (auto name : split(labels, ',')) {
    const auto value = cut_from(name, '=').erase(0, 1);
    (name == "event" ? series.event : series.labels[name]) = value;
  }
  std::vector<std::uint32_t> frames;
  for (const auto& name : split(stack, ';')) {
    frames.insert(frames.begin(), static_cast<std::uint32_t>(profile.frames.size()));
    profile.frames.push_back(frame_of(name));
  }
  profile.sums.push_back({static_cast<std::uint32_t>(profile.series.size() - 1),
                          profile.add_stack(frames), 0, samples, samples * 1'000'000});
}

struct WriteWindows {
  static constexpr auto arguments = "STORE";

  static int run(const perfhost::Invocation& invocation) {
    constexpr std::uint64_t second = 1'000'000'000;
    std::map<std::uint64_t, perfhost::StoredProfile> profiles;
    std::uint64_t start = 0;
    std::uint64_t samples = 0;
    for (std::string labels, stack; std::cin >> start >> labels >> samples >> stack;)
      add_sum(profiles[start * second], labels, samples, stack);
    perfhost::Store store({invocation.host, invocation.arguments.at(0)});
    store.set_retention(0);
    for (auto& [time, profile] : profiles)
      store.write({time, time, time + 60 * second, std::move(profile)});
    return 0;
  }
};

}  // namespace

PERFHOST_PLUGIN(perfhost::command<WriteWindows>("write-windows", "Store sums from lines of text"))

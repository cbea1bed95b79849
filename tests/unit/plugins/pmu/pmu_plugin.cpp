#include "pmu_plugin.hpp"

#include <dlfcn.h>

#include <regex>

namespace perfhost::test {
namespace {

struct Conversation {
  std::string cpu_id;
  Description description;
};

std::string text(const char* optional) { return optional != nullptr ? optional : ""; }

void keep(const auto& entry, const char* definition, const char* category,
          std::map<std::string, Described>& entries) {
  entries.try_emplace((entry.pmu != nullptr ? text(entry.pmu) + "/" : "") + entry.name,
                      Described{entry.flags, text(definition), text(category), text(entry.summary),
                                text(entry.description), text(entry.unit), entry.scale});
}

}  // namespace

std::string Description::terms(const std::string& event) const {
  return events.contains(event) ? events.at(event).definition : "absent";
}

Lines Description::metrics_in(const std::string& group) const {
  Lines names;
  for (const auto& [name, metric] : metrics) {
    if ((";" + metric.category + ";").find(";" + group + ";") != std::string::npos) {
      names.push_back(name);
    }
  }
  return names;
}

bool cpu_matches(const std::string& cpu_id, const std::string& pattern) {
  auto shorter = cpu_id;
  if (std::ranges::count(cpu_id, '-') == 3) shorter.resize(cpu_id.rfind('-'));
  if (cpu_id.starts_with("0x") && cpu_id.size() == 18) shorter[12] = shorter[17] = '0';
  const std::regex compiled(pattern, std::regex::extended);
  return std::regex_match(cpu_id, compiled) || std::regex_match(shorter, compiled);
}

std::string PmuPlugins::path_of(const std::string& word) const {
  return output_of("realpath -m \"" + word + "\" | tr -d '\\n'");
}

const perfhost_pmu& PmuPlugins::load(const std::string& plugin) const {
  void* library = dlopen(path_of(plugin).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw std::runtime_error(dlerror());
  const auto entry =
      reinterpret_cast<decltype(&perfhost_plugin)>(dlsym(library, "perfhost_plugin"));
  return *static_cast<const perfhost_pmu*>(entry(0));
}

Description PmuPlugins::describe(const std::string& plugin, const std::string& cpu_id,
                                 const std::string& tables) const {
  Conversation conversation{cpu_id};
  const auto path = tables.empty() ? "" : path_of(tables);
  const perfhost_pmu_request request{
      .size = sizeof(request),
      .cpu_id = cpu_id.c_str(),
      .folder = path.empty() ? nullptr : path.c_str(),
      .self = &conversation,
      .matches = [](void* self, const char* pattern) -> std::int32_t {
        return cpu_matches(static_cast<Conversation*>(self)->cpu_id, pattern) ? 1 : 0;
      },
      .add_event =
          [](void* self, const perfhost_pmu_event* event) {
            keep(*event, event->terms, event->topic,
                 static_cast<Conversation*>(self)->description.events);
          },
      .add_metric =
          [](void* self, const perfhost_pmu_metric* metric) {
            keep(*metric, metric->formula, metric->groups,
                 static_cast<Conversation*>(self)->description.metrics);
          }};
  const auto status = load(plugin).describe(&request);
  if (status.code != 0) conversation.description.error = status.message;
  return conversation.description;
}

Encoding PmuPlugins::encode(const std::string& plugin, const std::string& cpu_id,
                            const std::string& event) const {
  Encoding encoding{.attributes = {.size = sizeof(perf_event_attr)}};
  const auto status = load(plugin).encode(cpu_id.c_str(), event.c_str(), &encoding.attributes);
  if (status.code != 0) encoding.error = status.message;
  return encoding;
}

std::string PmuPlugins::selector_of(const std::string& plugin) const {
  output_of("objcopy --dump-section .note.perfhost=note \"" + plugin + "\" copy.so");
  const auto note = read("note");
  const std::string start = PERFHOST_PMU_1 " ";
  const auto place = note.find(start);
  return place == std::string::npos ? "" : note.c_str() + place + start.size();
}

}  // namespace perfhost::test

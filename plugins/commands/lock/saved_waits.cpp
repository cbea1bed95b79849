#include "saved_waits.hpp"

#include <set>

#include "holders.hpp"

namespace perfhost::lock {
namespace {

enum SavedEvent : std::uint8_t { wait_event, holder_event };
constexpr const char* wait_event_name = "lock-wait";
constexpr const char* holder_event_name = "lock-holder";

constexpr std::string_view shared_mark = " shared";

}  // namespace

void save_waits(Recording& source, const Contention& contention, std::span<const Wait* const> waits,
                CallSites& sites, const std::string& path) {
  std::set<std::string> payloads;
  std::vector<perfhost_span> spans;
  const auto add = [&](SavedEvent event, const Call& call, std::string payload, std::uint64_t end,
                       std::uint64_t nanoseconds) {
    if (call.lock->scope == Scope::processes) payload += shared_mark;
    spans.push_back({call.time, call.event, call.thread, event, sites.of(call).locking_frames, end,
                     nanoseconds, call.address, borrow(*payloads.insert(payload).first)});
  };
  for (const auto* wait : waits)
    add(wait_event, *wait, std::string(name_of(wait->type)), wait->end, wait->length());
  for (const auto& [unlock, nanoseconds] : find_holders(contention, waits))
    add(holder_event, *unlock, "unlock", unlock->time, nanoseconds);
  std::vector<std::string> events = {wait_event_name};
  if (contention.has_programs) events.emplace_back(holder_event_name);
  source.write_spans(path, events, spans);
}

SavedWaits::SavedWaits(const Profile& profile, Contention& found)
    : profile_(profile), found_(found) {
  for (std::uint32_t id = 0; id < profile.event_count(); ++id) {
    if (profile.event(id).name == wait_event_name) wait_event_ = id;
    if (profile.event(id).name == holder_event_name) holder_event_ = id;
  }
  found.was_saved = is_recorded();
  found.has_programs = holder_event_.has_value();
}

void SavedWaits::take(const Sample& sample) {
  if (sample.event != wait_event_ && sample.event != holder_event_) return;
  auto words = sample.payload.substr(0, sample.payload.find('\0'));
  Scope scope = Scope::process;
  if (words.ends_with(shared_mark)) {
    scope = Scope::processes;
    words.remove_suffix(shared_mark.size());
  }
  const LockType type = type_named(words).value_or(LockType::unknown);
  if (sample.event == wait_event_ && is_kernels(type)) scope = Scope::kernel;
  const Call call(sample, found_.locks.find(profile_, sample, sample.address, scope),
                  sample.address);
  if (sample.event == holder_event_) return found_.unlocks[call.lock].push_back(call);
  found_.waits.emplace_back(call, type).begin -= std::min(sample.period, sample.time);
}

}  // namespace perfhost::lock

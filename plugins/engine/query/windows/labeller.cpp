#include "engine/query/windows/labeller.hpp"

#include "engine/query/windows/labels.hpp"
#include "support/label_names.hpp"
#include "support/printable.hpp"

namespace perfhost::windows {
namespace {

// The kernel's own threads go by such as "kworker/3:1", and a thread without a name by ":1234".
std::string service_of_program(const std::string& name) {
  return name.starts_with(':') ? "[unknown]" : name.substr(0, name.find('/', 1));
}

}  // namespace

// Threads enter the catalog in the order of time, and again under each new name.
const std::string& Labeller::program_of(ThreadId thread) {
  const auto& threads = recording_.catalog().threads;
  while (leaders_.size() <= thread) {
    const ThreadId next(leaders_.size());
    const auto& each = threads[next];
    if (each.pid == each.tid && each.pid != -1) latest_leaders_[each.pid] = next;
    const auto leader = latest_leaders_.find(each.pid);
    const bool is_named =
        leader != latest_leaders_.end() && !threads[leader->second].name.starts_with(':');
    leaders_.push_back(is_named ? leader->second : next);
  }
  return threads[leaders_[thread]].name;
}

Labels Labeller::labels_of(ThreadId thread, std::uint64_t cgroup, const perfhost_wait* wait) {
  const auto& catalog = recording_.catalog();
  const auto known = catalog.cgroups.find(cgroup);
  const auto sampled = known != catalog.cgroups.end() ? known->second : "";
  auto own = labels_of_cgroup(finder_ ? finder_(catalog.threads[thread].pid, sampled) : sampled);
  own.emplace(label_names::service, service_of_program(program_of(thread)));
  own.emplace(label_names::process, catalog.threads[thread].name);
  own.emplace(label_names::host, printable(recording_.description().host));
  if (wait != nullptr) own.emplace(label_names::state, label_names::states.at(wait->state));
  if (wait != nullptr && wait->state == PERFHOST_STATE_BLOCKED)
    own.emplace(label_names::reason, label_names::reasons.at(wait->reason));
  auto labels = given_;
  labels.merge(own);
  std::erase_if(labels, [](const auto& label) { return label.second.empty(); });
  return labels;
}

std::uint32_t Labeller::label(const model::Batch& batch, std::uint32_t row) {
  const std::uint64_t cgroup = batch.details.empty() ? 0 : batch.details.cgroup[row];
  const auto* wait = batch.wait.empty() ? nullptr : &batch.wait[row];
  const std::uint64_t state = wait != nullptr ? pack(wait->state + 1, wait->reason) : 0;
  const auto [entry, is_new] = known_.try_emplace({batch.thread[row], cgroup, state});
  if (!is_new) return entry->second;
  const auto [numbered, is_first] =
      numbers_.try_emplace(labels_of(batch.thread[row], cgroup, wait), all_.size());
  if (is_first) all_.push_back(&numbered->first);
  return entry->second = numbered->second;
}

}  // namespace perfhost::windows

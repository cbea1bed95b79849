#include "call_tracker.hpp"

#include <algorithm>

namespace perfhost::trace {

void CallTracker::conclude(Pending& pending) {
  auto& call = pending.call;
  if (call.type == nullptr) return;
  if (copies_ != nullptr) copies_->add_paths(call);
  if (descriptors_) descriptors_->leave(call);
  visit_(call);
  call.type = nullptr;
}

void CallTracker::enter(const Moment& moment, const CallType& type, std::span<Argument> arguments,
                        std::uint32_t source) {
  auto& pending = threads_[moment.tid];
  auto& call = pending.call;
  if (call.type == &type && pending.source != source) {
    if (call.start.stack == 0) call.start.stack = moment.stack;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      if (arguments[index].text) call.arguments.at(index) = std::move(arguments[index]);
    }
    return;
  }
  conclude(pending);
  pending = {.call = {.type = &type, .start = moment}, .source = source};
  std::ranges::move(arguments.first(std::min(arguments.size(), call.arguments.size())),
                    call.arguments.begin());
  if (descriptors_) descriptors_->enter(call);
}

void CallTracker::add_path(std::int32_t tid, std::string_view path) {
  auto& [call, source, next] = threads_[tid];
  if (call.type == nullptr) return;
  const auto& parameters = call.type->parameters;
  while (next < parameters.size() && parameters[next].kind != Kind::path) ++next;
  if (next == parameters.size()) return;
  auto& argument = call.arguments[next++];
  if (argument.text && !(argument.is_cut && path.starts_with(*argument.text))) return;
  argument.text = path;
  argument.is_cut = false;
}

std::optional<Abi> CallTracker::pending_abi(std::int32_t tid, std::int64_t number) const {
  const auto thread = threads_.find(tid);
  const auto* type = thread != threads_.end() ? thread->second.call.type : nullptr;
  return type != nullptr && type->number == number ? std::optional(type->abi) : std::nullopt;
}

void CallTracker::leave(const Moment& moment, const CallType* type, std::int64_t result) {
  auto& pending = threads_[moment.tid];
  auto& call = pending.call;
  // An exec returns under the number that execve has for the new program.
  if (call.type != nullptr &&
      (call.type == type || (type == nullptr ? call.type->is_sigreturn() || call.type->number == -1
                                             : type->is_exec() && call.type->is_exec()))) {
    call.duration = moment.time - std::min(moment.time, call.start.time);
    if (call.start.stack == 0) call.start.stack = moment.stack;
  } else if (type != nullptr) {
    conclude(pending);
    call = {.type = type, .start = moment, .has_entry = false};
  } else {
    return;
  }
  call.result = result;
  conclude(pending);
}

void CallTracker::start_process(std::int32_t pid, std::int32_t parent) {
  if (descriptors_ && pid != parent) descriptors_->inherit(pid, parent);
}

void CallTracker::end_thread(std::int32_t pid, std::int32_t tid) {
  if (const auto thread = threads_.find(tid); thread != threads_.end()) {
    conclude(thread->second);
    threads_.erase(thread);
  }
  if (descriptors_ && pid == tid) descriptors_->forget(pid);
}

void CallTracker::reset() {
  std::vector<Pending*> unfinished;
  for (auto& [tid, pending] : threads_) {
    if (pending.call.type != nullptr) unfinished.push_back(&pending);
  }
  std::ranges::sort(unfinished, {}, [](const Pending* each) { return each->call.start.time; });
  for (auto* pending : unfinished) conclude(*pending);
  if (descriptors_) descriptors_.emplace();
}

}  // namespace perfhost::trace

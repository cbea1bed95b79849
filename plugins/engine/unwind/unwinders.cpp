#include "engine/unwind/unwinders.hpp"

#include <perfhost/frame_list.h>

#include "engine/unwind/eh_frame.hpp"
#include "engine/unwind/offered_file.hpp"
#include "engine/unwind/rule_codec.hpp"

namespace perfhost::unwind {
namespace {

std::unique_lock<std::mutex> take_turn(Claim::Plugin& plugin, bool may_overlap) {
  std::unique_lock lock(plugin.mutex, std::defer_lock);
  if (!may_overlap || (plugin.loaded.table.flags & PERFHOST_UNWINDER_CONCURRENT) == 0) lock.lock();
  return lock;
}

// False if the plugin has failed, now or before.
bool call_plugin(const Host& host, Claim::Plugin& plugin, bool may_overlap, auto function,
                 auto... arguments) {
  const auto lock = take_turn(plugin, may_overlap);
  if (plugin.has_failed) return false;
  try {
    plugin.loaded.call(function, arguments...);
    return true;
  } catch (const Error& error) {
    if (!plugin.has_failed.exchange(true)) host.warn(error.what());
    return false;
  }
}

std::optional<Rule> rule_from(const perfhost_unwind_rule& given, const Architecture& architecture) {
  if ((given.flags & PERFHOST_RULE_IS_OUTERMOST) != 0) return Rule{.is_outermost = true};
  const auto base = register_number(architecture, given.base_register);
  if ((given.flags & PERFHOST_RULE_HAS_LAYOUT) == 0 || !base) return std::nullopt;
  const auto wide = [](std::int64_t offset) { return static_cast<std::uint64_t>(offset); };
  Rule rule{.base_register = *base,
            .base_offset = wide(given.base_offset),
            .return_register = given.return_offset == 0 && architecture.link_register != 0
                                   ? architecture.link_register
                                   : architecture.program_counter,
            .keeps_frame_pointer = given.keeps_frame_pointer != 0};
  for (const auto& [number, offset] :
       {std::pair(architecture.frame_pointer, given.frame_pointer_offset),
        std::pair(architecture.program_counter, given.return_offset)}) {
    if (offset != 0) rule.registers.push_back({.number = number, .offset = wide(offset)});
  }
  return rule;
}

}  // namespace

std::optional<unsigned> register_number(const Architecture& architecture, std::uint32_t name) {
  if (name == PERFHOST_REGISTER_PC) return architecture.program_counter;
  if (name == PERFHOST_REGISTER_SP) return architecture.stack_pointer;
  if (name == PERFHOST_REGISTER_FP) return architecture.frame_pointer;
  if (name == PERFHOST_REGISTER_LR && architecture.link_register != 0)
    return architecture.link_register;
  return name < most_registers ? std::optional(name) : std::nullopt;
}

Claim::Claim(const Host& host, Plugin& plugin, FileId file, bool has_image, void* state)
    : host_(host), plugin_(plugin), file_(file), has_image_(has_image), state_(state) {
  auto list = sized<perfhost_frame_list>();
  if (plugin.loaded.table.describe_frame_list != nullptr &&
      call_plugin(host, plugin, true, &perfhost_unwinder::describe_frame_list, state, &list) &&
      list.first_interpreter != 0)
    frame_list_ = std::make_unique<perfhost_frame_list>(list);
}

Claim::~Claim() {
  if (plugin_.loaded.table.close != nullptr) plugin_.loaded.table.close(state_);
}

const Rule* Claim::keep(const Rule& rule) {
  const std::scoped_lock lock(mutex_);
  return &rules_.try_emplace(encode_rule(rule), rule).first->second;
}

Claim::Answer Claim::ask(const perfhost_code_place& place, const Architecture& architecture) {
  auto given = sized<perfhost_unwind_rule>();
  if (!call_plugin(host_, plugin_, true, &perfhost_unwinder::find_rule, state_, &place, &given))
    return {};
  const auto rule = rule_from(given, architecture);
  return {rule ? keep(*rule) : nullptr, (given.flags & PERFHOST_RULE_STEPS) != 0,
          (given.flags & PERFHOST_RULE_FOLDS) != 0};
}

std::uint32_t Claim::step(const perfhost_unwind_frame& frame) {
  std::uint32_t outcome = PERFHOST_STEP_AS_USUAL;
  return call_plugin(host_, plugin_, true, &perfhost_unwinder::step, state_, &frame, &outcome)
             ? outcome
             : std::uint32_t{PERFHOST_STEP_AS_USUAL};
}

void Claim::end_process(std::uint64_t process) {
  const auto& table = plugin_.loaded.table;
  if (table.end_process == nullptr) return;
  const auto lock = take_turn(plugin_, true);
  if (!plugin_.has_failed) table.end_process(state_, process);
}

void Claim::add_listed_frames(const perfhost_listed_stack& stack) {
  call_plugin(host_, plugin_, true, &perfhost_unwinder::add_listed_frames, state_, &stack);
}

const Rule* Claim::rule_in(std::string_view eh_frame, std::uint64_t table_address,
                           std::uint64_t instruction, const Architecture& architecture) {
  const std::pair key(eh_frame.data(), instruction - table_address);
  std::unique_lock lock(mutex_);
  if (const auto known = in_tables_.find(key); known != in_tables_.end()) return known->second;
  lock.unlock();
  const auto decoded = EhFrame(eh_frame, table_address, architecture).rule_at(instruction);
  const auto* rule = decoded ? keep(*decoded) : nullptr;
  lock.lock();
  return in_tables_[key] = rule;
}

Unwinders::Unwinders(const std::optional<Host>& host, const model::Catalog& catalog,
                     const symbols::Origin& origin, Use use)
    : host_(host), catalog_(catalog), origin_(origin), use_(use) {
  if (!host) return;
  for (const auto& provider : host->providers()) {
    if (provider.interface_id != std::string_view(PERFHOST_UNWINDER_1) ||
        provider.problem != nullptr)
      continue;
    try {
      auto loaded = host->load<perfhost_unwinder>(PERFHOST_UNWINDER_1, provider.name);
      if (use != Use::watching || loaded.table.describe_frame_list != nullptr)
        plugins_.emplace_back().loaded = std::move(loaded);
    } catch (const Error& error) {
      if (use != Use::watching) host->warn(error.what());
    }
  }
}

Unwinders::~Unwinders() = default;

void Unwinders::make(Offer& offer, FileId file, std::int32_t pid) {
  if (!host_ || !OfferedFile::may_offer(catalog_.files[file])) return;
  offer.file = std::make_unique<OfferedFile>(catalog_.files[file], pid, origin_,
                                             [this](std::string_view text) { note(text); });
  for (auto& plugin : plugins_) {
    void* state = nullptr;
    if (call_plugin(*host_, plugin, false, &perfhost_unwinder::open, offer.file->get(), &state) &&
        state != nullptr)
      offer.pointers.push_back(
          &offer.claims.emplace_back(*host_, plugin, file, !offer.file->image().empty(), state));
  }
  if (offer.claims.empty()) offer.file.reset();
  const std::scoped_lock lock(mutex_);
  claims_.insert(claims_.end(), offer.pointers.begin(), offer.pointers.end());
}

void Unwinders::note(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  if (host_ && use_ == Use::recording && notes_.emplace(text).second)
    host_->warn(std::string(text));
}

void Unwinders::end_process(std::uint64_t process) {
  std::unique_lock lock(mutex_);
  const auto claims = claims_;
  lock.unlock();
  for (auto* claim : claims) claim->end_process(process);
}

std::span<Claim* const> Unwinders::claims_on(FileId file, std::int32_t pid) {
  std::unique_lock lock(mutex_);
  auto& offer = offers_[file];
  lock.unlock();
  std::call_once(offer.once, [&] { make(offer, file, pid); });
  return offer.pointers;
}

}  // namespace perfhost::unwind

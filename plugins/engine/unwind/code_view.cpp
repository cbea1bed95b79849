#include "engine/unwind/code_view.hpp"

namespace perfhost::unwind {

namespace {

perfhost_code_place place_at(std::uint64_t offset, bool is_in_file, bool is_return) {
  std::uint32_t flags = 0;
  if (is_in_file) flags |= PERFHOST_PLACE_IN_FILE;
  if (is_return) flags |= PERFHOST_PLACE_CALLS;
  return {sizeof(perfhost_code_place), flags, is_return ? offset - 1 : offset};
}

}  // namespace

const model::Mapping* CodeView::mapping_at(std::uint64_t address) const {
  return is_in_exec_ ? process_->find(address) : process_->space.find(address);
}

std::optional<model::Location> CodeView::locate(std::uint64_t address, bool is_return) const {
  const std::uint64_t instruction = is_return ? address - 1 : address;
  if (const auto* mapping = mapping_at(instruction))
    return model::Location{address + mapping->bias, mapping->file, PERFHOST_MODE_USER, is_return};
  // A JIT may name code whose mapping the recording lacks.
  for (const auto& jit : process_->jits) {
    if (jit.table->translate(instruction, jit.epoch))
      return model::Location{address, jit.file, PERFHOST_MODE_USER, is_return};
  }
  return std::nullopt;
}

std::span<Claim* const> CodeView::claims_on(FileId file) {
  if (const auto known = claims_.find(file); known != claims_.end()) return known->second;
  if (patience_ == Patience::for_files)
    return claims_[file] = knowledge_.unwinders.claims_on(file, pid_);
  has_missed_ = true;
  return {};
}

std::span<Claim* const> CodeView::claims_of_process() {
  if (claimed_version_ == process_->version) return process_claims_;
  process_claims_.clear();
  claimed_starts_.clear();
  process_->space.for_each([this](const model::Mapping& mapping) {
    if (knowledge_.catalog.files[mapping.file].kind == PERFHOST_FILE_JIT) return;
    const auto claims = claims_on(mapping.file);
    if (!claims.empty() && claimed_starts_.try_emplace(mapping.file, 0 - mapping.bias).second)
      process_claims_.insert(process_claims_.end(), claims.begin(), claims.end());
  });
  // A runtime knows more of its code than a file that only describes it, as a jitdump does.
  std::ranges::stable_partition(process_claims_, &Claim::has_image);
  claimed_version_ = has_missed_ ? std::nullopt : std::optional(process_->version);
  return process_claims_;
}

Way CodeView::ask(std::span<Claim* const> claims, const perfhost_code_place& place) const {
  for (auto* claim : claims) {
    if (const auto answer = claim->ask(place, *own_architecture_))
      return {
          .rule = answer.rule, .stepper = answer.steps ? claim : nullptr, .folds = answer.folds};
  }
  return {};
}

Way CodeView::find_way(std::uint64_t address, bool is_return) {
  const auto location = locate(address, is_return);
  if (!location) return {};
  // Who owns a JIT's code depends on what else its process maps.
  const bool is_in_file = knowledge_.catalog.files[location->file].kind != PERFHOST_FILE_JIT;
  if (is_in_file) {
    if (const auto known = ways_.find(*location); known != ways_.end()) return known->second;
    has_missed_ = has_missed_ || patience_ == Patience::none;
  }
  const auto claims = is_in_file ? claims_on(location->file) : claims_of_process();
  if (has_missed_) return {};

  Way way = ask(claims, place_at(is_in_file ? location->address : address, is_in_file, is_return));
  if (way.rule == nullptr) way.rule = &knowledge_.rules.at(*location);
  way.is_planted = is_return && (way.rule->is_signal_frame ||
                                 (way.rule->is_outermost && follows_call(address) == false));
  if (is_in_file) ways_[*location] = way;
  return way;
}

std::optional<bool> CodeView::follows_call(std::uint64_t return_address) {
  const auto location = locate(return_address, true);
  if (!location || knowledge_.catalog.files[location->file].kind == PERFHOST_FILE_JIT)
    return std::nullopt;
  const auto [entry, is_new] = after_calls_.try_emplace(*location);
  if (is_new) entry->second = knowledge_.rules.follows_call(*location);
  return entry->second;
}

bool CodeView::is_in_no_file(std::uint64_t instruction) const {
  const auto* mapping = mapping_at(instruction);
  return mapping == nullptr || knowledge_.catalog.files[mapping->file].kind == PERFHOST_FILE_JIT;
}

bool CodeView::is_generated(std::uint64_t instruction) const {
  return is_in_no_file(instruction) || mapping_at(instruction)->may_be_generated;
}

std::string_view CodeView::function_at(std::uint64_t address) {
  const auto location = locate(address, false);
  auto* binary = location ? knowledge_.catalog.files[location->file].binary.get() : nullptr;
  if (!location || binary == nullptr) return {};
  if (patience_ == Patience::for_files) named_files_.insert(location->file);
  has_missed_ = has_missed_ || !named_files_.contains(location->file);
  const auto function = has_missed_ ? std::nullopt : binary->function_at(location->address);
  return function ? function->aliases.front().name : std::string_view();
}

perfhost_code_place CodeView::place_of(std::uint64_t address, bool is_return,
                                       const Claim& claim) const {
  const auto location = locate(address, is_return);
  const bool is_in_file = location && location->file == claim.file();
  return place_at(is_in_file ? location->address : address, is_in_file, is_return);
}

Claim* CodeView::stepper_after(const Claim& claim, std::uint64_t address, bool is_return) {
  const auto place = place_of(address, is_return, claim);
  if ((place.flags & PERFHOST_PLACE_IN_FILE) != 0) return nullptr;
  const auto claims = claims_of_process();
  const auto known = std::ranges::find(claims, &claim);
  return known == claims.end() ? nullptr : ask({known + 1, claims.end()}, place).stepper;
}

Claim* CodeView::lister() {
  const auto claims = claims_of_process();
  const auto found = std::ranges::find_if(claims, &Claim::frame_list);
  return found != claims.end() ? *found : nullptr;
}

std::uint64_t CodeView::start_of(FileId file) {
  claims_of_process();
  return claimed_starts_[file];
}

}  // namespace perfhost::unwind

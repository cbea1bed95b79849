#include "trampolines.hpp"

#include <array>

namespace perfhost::python {

struct Trampolines::Form {
  std::string_view code;  // How it starts.
  std::uint64_t pushed;   // From this offset on, it has a word on the stack,
  std::uint64_t popped;   // and from this one no longer.
  bool saves_frame_pointer;
};

namespace {

constexpr std::uint64_t alignment = 16;

constexpr auto known_forms = std::to_array<Trampolines::Form>(
    {{"\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3", 4, 10, false},
     {"\xf3\x0f\x1e\xfa\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3", 8, 14, false},
     {"\x55\x48\x89\xe5\xff\xd1\x5d\xc3", 1, 7, true},
     {"\xf3\x0f\x1e\xfa\x55\x48\x89\xe5\xff\xd1\x5d\xc3", 5, 11, true}});

// On arm64 there is only one, which keeps a frame pointer.
constexpr Trampolines::Form arm_form{
    {"\xfd\x7b\xbf\xa9\xfd\x03\x00\x91\x60\x00\x3f\xd6", 12}, 0, 0, true};

}  // namespace

const Trampolines::Form* Trampolines::form_at(const UnwindFrame& frame) {
  constexpr std::size_t most_pages = 100'000;
  const std::uint64_t address = frame.place().offset;
  const std::pair page(frame.file_start(), address / 4096);
  const std::scoped_lock lock(mutex_);
  if (const auto known = forms_.find(page); known != forms_.end()) return known->second;
  std::array<char, alignment> bytes{};
  if (!frame.read_process(address / alignment * alignment, bytes)) return nullptr;
  const std::string_view code(bytes.data(), bytes.size());
  const Form* found = code.starts_with(arm_form.code) ? &arm_form : nullptr;
  for (const auto& form : known_forms) {
    if (code.starts_with(form.code)) found = &form;
  }
  if (forms_.size() == most_pages) forms_.clear();
  if (found != nullptr || frame.place().is_call) forms_[page] = found;
  return found;
}

Step Trampolines::step(const UnwindFrame& frame) {
  const auto* form = form_at(frame);
  if (form == nullptr) return Step::as_usual;
  frame.fold();
  if (form == &arm_form) return frame.place().is_call ? Step::frame_pointer : Step::lost;
  const std::uint64_t offset = frame.place().offset % alignment;
  const bool has_pushed = offset >= form->pushed && offset < form->popped;
  const std::uint64_t bottom = frame.get(PERFHOST_REGISTER_SP).value_or(0);
  const std::uint64_t slot = bottom + (has_pushed ? 8 : 0);
  const auto return_address = frame.word_at(slot);
  if (!return_address) return Step::lost;
  if (has_pushed && form->saves_frame_pointer)
    frame.set(PERFHOST_REGISTER_FP, frame.word_at(bottom).value_or(0));
  frame.set(PERFHOST_REGISTER_SP, slot + 8);
  frame.set(PERFHOST_REGISTER_PC, *return_address);
  return Step::caller;
}

}  // namespace perfhost::python

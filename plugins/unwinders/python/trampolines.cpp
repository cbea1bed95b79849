#include "trampolines.hpp"

#include <algorithm>
#include <array>

namespace perfhost::python {

struct Trampolines::Form {
  std::string_view code;  // How it starts.
  std::uint64_t pushed;   // From this offset on, it has a word on the stack,
  std::uint64_t popped;   // and from this one no longer.
  bool saves_frame_pointer;
};

namespace {

constexpr auto known_forms = std::to_array<Trampolines::Form>(
    {{"\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3", 4, 10, false},
     {"\xf3\x0f\x1e\xfa\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3", 8, 14, false},
     {"\x55\x48\x89\xe5\xff\xd1\x5d\xc3", 1, 7, true},
     {"\xf3\x0f\x1e\xfa\x55\x48\x89\xe5\xff\xd1\x5d\xc3", 5, 11, true}});

// On arm64 there is only one, which keeps a frame pointer.
constexpr Trampolines::Form arm_form{
    {"\xfd\x7b\xbf\xa9\xfd\x03\x00\x91\x60\x00\x3f\xd6", 12}, 0, 0, true};

struct Found {
  const Trampolines::Form* form = nullptr;
  std::uint64_t offset = 0;  // Of the instruction, in it.
};

// They lie at any distance from each other. Nothing if the process cannot be read.
std::optional<Found> read_form(const UnwindFrame& frame) {
  constexpr std::uint64_t reach = 16;
  const std::uint64_t address = frame.place().offset;
  std::array<char, 2 * reach> bytes{};
  // The first of a mapping has nothing before it.
  for (const std::uint64_t before : {reach, std::min(reach, address % 4096)}) {
    if (!frame.read_process(address - before, bytes)) continue;
    const std::string_view code(bytes.data(), bytes.size());
    for (std::uint64_t offset = 0; offset <= before; ++offset) {
      const auto is_there = [&](const auto& form) {
        return offset < form.code.size() && code.substr(before - offset).starts_with(form.code);
      };
      if (is_there(arm_form)) return Found{&arm_form, offset};
      if (const auto* form = std::ranges::find_if(known_forms, is_there); form != known_forms.end())
        return Found{form, offset};
    }
    return Found();
  }
  return std::nullopt;
}

}  // namespace

// All of a page have one form.
const Trampolines::Form* Trampolines::form_of_caller(const UnwindFrame& frame) {
  constexpr std::size_t most_pages = 100'000;
  const std::pair page(frame.file_start(), frame.place().offset / 4096);
  const std::scoped_lock lock(mutex_);
  if (const auto known = forms_.find(page); known != forms_.end()) return known->second;
  const auto found = read_form(frame);
  if (forms_.size() == most_pages) forms_.clear();
  return found ? forms_[page] = found->form : nullptr;
}

Step Trampolines::step(const UnwindFrame& frame) {
  const bool is_call = frame.place().is_call;
  const auto [form, offset] =
      is_call ? Found{form_of_caller(frame)} : read_form(frame).value_or(Found());
  if (form == nullptr) return Step::as_usual;
  frame.fold();
  if (form == &arm_form) return is_call ? Step::frame_pointer : Step::lost;
  const bool has_pushed = is_call || (offset >= form->pushed && offset < form->popped);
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

#include "engine/capture/interpreters/listed_codes.hpp"

#include <perfhost/plugin.hpp>

#include "engine/capture/interpreters/list_reader.hpp"

namespace perfhost::capture {

std::vector<ListedCode::Shared> ListedCode::in(std::span<const std::string_view> entries) {
  std::vector<Shared> found;
  std::shared_ptr<ListedCode> code;
  std::size_t text = 0;
  for_each_entry(entries, [&](std::uint64_t kind, std::string_view body) {
    if (kind == LIST_CODE) {
      const auto head = body_of_entry<list_code>(body);
      code = std::make_shared<ListedCode>();
      code->id = head.id;
      code->flat = {.id = head.id, .address = head.address};
      std::ranges::copy(head.words, code->flat.words);
      text = 0;
    } else if (kind == LIST_TEXT && code) {
      code->flat.texts[text] = borrow(code->texts.at(text) = body);
      if (++text != LIST_TEXTS) return;
      if (code->lacks_text()) ++code->flat.id;
      found.push_back(std::exchange(code, nullptr));
    }
  });
  return found;
}

// What is still in use is sent again within a second.
void ListedCodes::forget_if_over(std::size_t most_bytes) {
  const std::scoped_lock lock(mutex_);
  if (bytes_ <= most_bytes) return;
  codes_.clear();
  bytes_ = 0;
}

void ListedCodes::take_from(std::span<const std::string_view> entries) {
  for (auto& code : ListedCode::in(entries)) {
    forget_if_over(128 << 20);
    const std::scoped_lock lock(mutex_);
    auto& known = codes_[code->id];
    if (known && !known->lacks_text()) continue;
    bytes_ += sizeof(ListedCode);
    for (const auto& text : code->texts) bytes_ += text.size();
    known = std::move(code);
  }
}

ListedCode::Shared ListedCodes::find(std::uint64_t id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = codes_.find(id);
  return found != codes_.end() ? found->second : nullptr;
}

}  // namespace perfhost::capture

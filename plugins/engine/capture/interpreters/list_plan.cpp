#include "engine/capture/interpreters/list_plan.hpp"

#include <algorithm>
#include <span>

namespace perfhost::capture {

static_assert(8 * LIST_STRUCT_WORDS == PERFHOST_LIST_LARGEST_STRUCT);
static_assert(LIST_FRAME_WORDS == PERFHOST_LIST_FRAME_WORDS);
static_assert(LIST_CODE_WORDS == PERFHOST_LIST_CODE_WORDS);
static_assert(LIST_TEXTS == PERFHOST_LIST_TEXTS);
static_assert(LIST_LONGEST_TEXT == PERFHOST_LIST_LONGEST_TEXT);
static_assert(LIST_MOST_FRAMES == PERFHOST_LIST_MOST_FRAMES);

std::optional<list_plan> plan_of(const perfhost_frame_list& list, std::uint64_t file_start) {
  list_plan plan{.first_interpreter = file_start + list.first_interpreter,
                 .next_interpreter = list.next_interpreter,
                 .first_thread = list.first_thread,
                 .next_thread = list.next_thread,
                 .thread_id = list.thread_id,
                 .first_frame = list.first_frame,
                 .is_first_frame_within = list.is_first_frame_within,
                 .first_frame_within = list.first_frame_within,
                 .name_start = list.name_start};
  bool is_sound = list.first_interpreter != 0 && list.texts[0].count < list.name_start &&
                  list.name_start <= PERFHOST_LIST_LARGEST_STRUCT - 64;
  const auto word_at = [&](std::uint32_t offset, std::uint32_t& struct_size) {
    is_sound = is_sound && offset % 8 == 0 && offset < PERFHOST_LIST_LARGEST_STRUCT;
    struct_size = std::max(struct_size, offset + 8);
    return offset / 8;
  };
  plan.next_frame = word_at(list.next_frame, plan.frame_size);
  plan.code = word_at(list.code, plan.frame_size);
  for (std::size_t index = 0; index < LIST_FRAME_WORDS; ++index)
    plan.frame_words[index] = word_at(list.frame_words[index], plan.frame_size);
  for (std::size_t index = 0; index < LIST_CODE_WORDS; ++index)
    plan.code_words[index] = word_at(list.code_words[index], plan.code_size);
  for (std::size_t index = 0; index < LIST_TEXTS; ++index) {
    const auto [pointer, count, header, unit] = list.texts[index];
    plan.texts[index] = {word_at(pointer, plan.code_size), count, header, unit};
  }
  return is_sound ? std::optional(plan) : std::nullopt;
}

}  // namespace perfhost::capture

// The C++ side of unwinder.h. An unwinder is a class, with one object for each file that it takes:
//
//   explicit Unwinder(const perfhost::CodeFile&);                 // which it may keep
//   bool knows_file() const;
//   perfhost::UnwindRule find_rule(const perfhost::CodePlace&);
//   perfhost::Step step(const perfhost::UnwindFrame&);            // optional
//   void end_process(std::uint64_t process);                      // optional
//   std::optional<perfhost_frame_list> frame_list();              // optional, with the next
//   void add_listed_frames(const perfhost::ListedStack&);         // see frame_list.hpp
//   static constexpr bool is_concurrent = true;                   // optional
#pragma once

#include <perfhost/unwinder.h>

#include <memory>
#include <optional>
#include <perfhost/plugin.hpp>
#include <span>

namespace perfhost {

struct CodePlace {
  bool is_in_file;
  bool is_call;
  std::uint64_t offset;
};

// An empty one holds no place.
struct CodeRange {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;

  bool holds(const CodePlace& place) const {
    return place.is_in_file && place.offset - offset < length;
  }
};

class CodeFile {
 public:
  explicit CodeFile(const perfhost_code_file* file) : file_(received(file)) {}

  std::string_view path() const { return file_.path; }
  std::string_view image() const { return view(file_.image(file_.self)); }

  // Empty if there is none.
  CodeRange find_symbol(const std::string& name) const {
    CodeRange range;
    file_.find_symbol(file_.self, name.c_str(), &range.offset, &range.length);
    return range;
  }

  std::size_t read(std::uint64_t offset, std::span<char> buffer) const {
    return file_.read(file_.self, offset, buffer.data(), buffer.size());
  }

  CodeRange find_export(const std::string& name) const {
    CodeRange range;
    file_.find_export(file_.self, name.c_str(), &range.offset, &range.length);
    return range;
  }

  bool read_image(std::uint64_t offset, std::span<char> buffer) const {
    return file_.read_image(file_.self, offset, buffer.data(), buffer.size()) != 0;
  }

  void note(std::string_view text) const { file_.note(file_.self, borrow(text)); }

 private:
  perfhost_code_file file_;
};

// As it is made, it says that the place is not this unwinder's.
struct UnwindRule {
  struct Layout {
    std::uint32_t base_register = PERFHOST_REGISTER_SP;
    std::int32_t base_offset = 0;
    std::int32_t return_offset = 0;
    std::int32_t frame_pointer_offset = 0;
    bool keeps_frame_pointer = false;
  };

  std::optional<Layout> layout = {};
  bool is_outermost = false;
  bool steps = false;
  bool folds = false;
};

enum class Step : std::uint8_t {
  as_usual = PERFHOST_STEP_AS_USUAL,
  caller = PERFHOST_STEP_CALLER,
  interrupted = PERFHOST_STEP_INTERRUPTED,
  frame_pointer = PERFHOST_STEP_FRAME_POINTER,
  outermost = PERFHOST_STEP_OUTERMOST,
  lost = PERFHOST_STEP_LOST,
  other_stack = PERFHOST_STEP_OTHER_STACK
};

namespace detail {

inline CodePlace code_place(const perfhost_code_place* foreign) {
  const auto place = received(foreign);
  return {(place.flags & PERFHOST_PLACE_IN_FILE) != 0, (place.flags & PERFHOST_PLACE_CALLS) != 0,
          place.offset};
}

inline perfhost_unwind_rule flat_rule(const UnwindRule& rule) {
  const auto layout = rule.layout.value_or(UnwindRule::Layout());
  std::uint32_t flags = 0;
  if (rule.layout) flags |= PERFHOST_RULE_HAS_LAYOUT;
  if (rule.is_outermost) flags |= PERFHOST_RULE_IS_OUTERMOST;
  if (rule.steps) flags |= PERFHOST_RULE_STEPS;
  if (rule.folds) flags |= PERFHOST_RULE_FOLDS;
  return {sizeof(perfhost_unwind_rule),
          flags,
          layout.base_register,
          layout.base_offset,
          layout.return_offset,
          layout.frame_pointer_offset,
          layout.keeps_frame_pointer ? 1U : 0U};
}

}  // namespace detail

class UnwindFrame {
 public:
  explicit UnwindFrame(const perfhost_unwind_frame* frame) : frame_(received(frame)) {}

  std::int32_t pid() const { return frame_.pid; }
  std::int32_t tid() const { return frame_.tid; }
  std::uint64_t time() const { return frame_.time; }
  std::uint64_t file_start() const { return frame_.file_start; }
  CodePlace place() const { return detail::code_place(frame_.place); }

  std::optional<std::uint64_t> get(std::uint32_t register_number) const {
    std::uint64_t value = 0;
    if (frame_.get_register(frame_.self, register_number, &value) == 0) return std::nullopt;
    return value;
  }

  void set(std::uint32_t register_number, std::uint64_t value) const {
    frame_.set_register(frame_.self, register_number, value);
  }

  std::optional<std::uint64_t> word_at(std::uint64_t address) const {
    std::uint64_t word = 0;
    if (frame_.read_word(frame_.self, address, &word) == 0) return std::nullopt;
    return word;
  }

  bool read_process(std::uint64_t address, std::span<char> buffer) const {
    return frame_.read_process(frame_.self, address, buffer.data(), buffer.size()) != 0;
  }

  void add_frame(std::string_view name, std::string_view path = {}, std::uint32_t line = 0) const {
    frame_.add_frame(frame_.self, borrow(name), borrow(path), line);
  }

  Step step_by_table(std::string_view eh_frame, std::uint64_t address) const {
    return static_cast<Step>(frame_.step_by_table(frame_.self, borrow(eh_frame), address));
  }

  std::uint64_t process() const { return frame_.process; }
  std::span<std::uint64_t> scratch() const { return {frame_.scratch, PERFHOST_SCRATCH_WORDS}; }
  void fold() const { frame_.fold(frame_.self); }

 private:
  perfhost_unwind_frame frame_;
};

template <typename Unwinder>
constexpr Provider<perfhost_unwinder> unwinder(std::string_view name, std::string_view summary) {
  auto table = sized<perfhost_unwinder>();
  if constexpr (requires { requires Unwinder::is_concurrent; })
    table.flags = PERFHOST_UNWINDER_CONCURRENT;
  table.open = [](const perfhost_code_file* file, void** state) {
    return guarded([&] {
      auto made = std::make_unique<Unwinder>(CodeFile(file));
      if (made->knows_file()) *state = made.release();
    });
  };
  table.close = [](void* state) { delete static_cast<Unwinder*>(state); };
  table.find_rule = [](void* state, const perfhost_code_place* place, perfhost_unwind_rule* rule) {
    return guarded([&] {
      const auto found =
          detail::flat_rule(static_cast<Unwinder*>(state)->find_rule(detail::code_place(place)));
      perfhost_copy_struct(rule, &found);
    });
  };
  if constexpr (requires { &Unwinder::step; }) {
    table.step = [](void* state, const perfhost_unwind_frame* frame, std::uint32_t* outcome) {
      return guarded([&] {
        *outcome =
            static_cast<std::uint32_t>(static_cast<Unwinder*>(state)->step(UnwindFrame(frame)));
      });
    };
  }
  if constexpr (requires { &Unwinder::end_process; }) {
    table.end_process = [](void* state, std::uint64_t process) {
      static_cast<Unwinder*>(state)->end_process(process);
    };
  }
  if constexpr (requires { &Unwinder::frame_list; }) {
    table.describe_frame_list = [](void* state, perfhost_frame_list* list) {
      return guarded([&] {
        if (const auto found = static_cast<Unwinder*>(state)->frame_list())
          perfhost_copy_struct(list, &*found);
      });
    };
    table.add_listed_frames = [](void* state, const perfhost_listed_stack* stack) {
      return guarded([&] { static_cast<Unwinder*>(state)->add_listed_frames({stack}); });
    };
  }
  return {PERFHOST_UNWINDER_1, name, summary, table};
}

}  // namespace perfhost

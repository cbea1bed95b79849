// Puts the frames of CPython's programs among the native ones, and folds the interpreter's own.
#include <elf.h>
#include <fmt/format.h>

#include <array>
#include <atomic>
#include <boost/unordered/unordered_flat_map.hpp>
#include <mutex>
#include <shared_mutex>

#include "code_object.hpp"
#include "placement.hpp"
#include "source_files.hpp"
#include "trampolines.hpp"

namespace perfhost::python {
namespace {

class Python {
 public:
  static constexpr bool is_concurrent = true;

  explicit Python(const CodeFile& file) : file_(file) {
    if (is_standard_module_) return;
    code_type_ = find("PyCode_Type");
    if (code_type_.length == 0) return;
    runtime_ = find("_PyRuntime");
    loop_ = find("_PyEval_EvalFrameDefault");
    // A program that uses the library may have a copy of a type.
    if (loop_.length == 0 && find("PyEval_EvalFrameEx").length == 0) return;
    const auto image = file.image();
    std::array<std::uint64_t, debug_offset_count> words{};
    if (image[EI_CLASS] == ELFCLASS64 && image[EI_DATA] == ELFDATA2LSB && read(runtime_, words))
      layout_ = layout_of(minor_version(), words);
    if (layout_) return;
    file.note(
        fmt::format("{} is not a 64-bit CPython of 3.{} to 3.{}, so its stacks have only "
                    "native frames",
                    file.path(), oldest_minor, newest_minor));
  }

  bool knows_file() const { return layout_ || is_standard_module_; }

  UnwindRule find_rule(const CodePlace& place) const {
    return {.steps = !place.is_in_file && layout_, .folds = place.is_in_file};
  }

  Step step(const UnwindFrame& frame) { return trampolines_.step(frame); }

  std::optional<perfhost_frame_list> frame_list() const {
    return layout_ ? std::optional(frame_list_of(*layout_, runtime_.offset)) : std::nullopt;
  }

  void add_listed_frames(const ListedStack& stack) {
    std::shared_lock lock(mutex_);
    std::vector<const CodeObject*> codes;
    while (!look_up(stack, codes)) {
      lock.unlock();
      learn(stack);
      lock.lock();
    }
    if (!makes_sense(stack, codes)) return;
    const auto places = place_frames(layout(), loop_, stack);
    for (std::size_t index = 0; const auto& frame : stack.frames()) {
      const std::size_t place = places[index];
      const auto* code = codes[index++];
      if (is_entry_frame(layout(), frame)) continue;
      if (code == nullptr) {
        stack.add_frame(place, "[unknown Python function]");
      } else if (code->path != "__init__") {  // From 3.13 on, that one only checks a result.
        stack.add_frame(place, code->name, code->path, code->line_of(layout(), frame));
      }
    }
  }

 private:
  // NOLINTNEXTLINE(*-optional-access): only a file that has one is shown lists.
  const Layout& layout() const { return *layout_; }

  // Only a program that has the interpreter built in, and takes no extensions, exports nothing.
  CodeRange find(const std::string& name) const {
    const auto exported = file_.find_export(name);
    const auto base_name = file_.path().substr(file_.path().rfind('/') + 1);
    const bool may_hide_it = base_name.starts_with("python");
    return exported.length == 0 && may_hide_it ? file_.find_symbol(name) : exported;
  }

  bool read(CodeRange symbol, auto& into) const {
    return symbol.length >= sizeof(into) &&
           file_.read_image(symbol.offset, {reinterpret_cast<char*>(&into), sizeof(into)});
  }

  // Until 3.10, only the functions that it has tell.
  int minor_version() const {
    if (std::uint64_t version = 0; read(find("Py_Version"), version))
      return version >> 24 == 3 ? static_cast<int>(version >> 16 & 255) : 0;
    if (find("Py_NewRef").length != 0) return 10;
    if (find("PyFrame_GetBack").length != 0) return 9;
    return find("PyConfig_InitPythonConfig").length != 0 ? 8 : 0;
  }

  // False if any is new. One that cannot be named is null.
  bool look_up(const ListedStack& stack, std::vector<const CodeObject*>& codes) const {
    codes.clear();
    for (const auto& frame : stack.frames()) {
      const auto known = frame.code != nullptr ? codes_.find(frame.code->id) : codes_.end();
      if (known == codes_.end() && frame.code != nullptr) return false;
      codes.push_back(known != codes_.end() ? known->second.get() : nullptr);
    }
    return true;
  }

  void learn(const ListedStack& stack) {
    constexpr std::size_t most_codes = 200'000;
    const std::scoped_lock lock(mutex_);
    if (codes_.size() > most_codes) codes_.clear();
    for (const auto& frame : stack.frames()) {
      if (frame.code == nullptr || codes_.contains(frame.code->id)) continue;
      auto& known = codes_[frame.code->id];
      auto code = is_code(frame, stack) ? CodeObject::parse(layout(), *frame.code) : std::nullopt;
      if (!code) continue;
      if (layout().minor < 11) code->name = sources_.qualified_name(*code, stack.pid());
      known = std::make_unique<CodeObject>(std::move(*code));
    }
  }

  bool is_code(const perfhost_listed_frame& frame, const ListedStack& stack) const {
    return frame.code->words[type_word] == stack.file_start() + code_type_.offset;
  }

  // For a few instructions of each call, the thread's state points at what is no frame.
  bool makes_sense(const ListedStack& stack, std::span<const CodeObject* const> codes) {
    const auto is_foreign = [&](const perfhost_listed_frame& frame) {
      return frame.code != nullptr && !is_entry_frame(layout(), frame) && !is_code(frame, stack);
    };
    if (std::ranges::none_of(stack.frames(), is_foreign) &&
        std::ranges::any_of(codes, [](const auto* code) { return code != nullptr; })) {
      if (failures_ != 0) failures_ = 0;
      return true;
    }
    if (constexpr int too_many = 100; ++failures_ == too_many) {
      file_.note(
          fmt::format("the memory of {} is not laid out as that of CPython 3.{}, so its "
                      "stacks have only native frames",
                      file_.path(), layout().minor));
    }
    return false;
  }

  CodeFile file_;
  // Those that are written in C are as much the interpreter's own as where they are built in.
  bool is_standard_module_ = file_.path().find("/lib-dynload/") != std::string_view::npos;
  CodeRange code_type_;
  CodeRange runtime_;
  CodeRange loop_;
  std::optional<Layout> layout_;
  std::atomic<std::int64_t> failures_ = 0;  // In a row.

  std::shared_mutex mutex_;
  boost::unordered_flat_map<std::uint64_t, std::unique_ptr<CodeObject>> codes_;  // By id.
  SourceFiles sources_;
  Trampolines trampolines_;
};

}  // namespace
}  // namespace perfhost::python

PERFHOST_PLUGIN(perfhost::unwinder<perfhost::python::Python>(
    "python", "The functions of Python programs, for CPython 3.8 to 3.14"))

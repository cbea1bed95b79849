// For the interpreter in unwinders_test.cpp.
#include <array>
#include <cstdlib>
#include <perfhost/unwinder.hpp>

namespace {

// Below its frame pointer, each frame of `interpret` has a pointer to the name of the routine that
// it runs.
struct Routines {
  explicit Routines(const perfhost::CodeFile& file)
      : loop(file.find_symbol("interpret")), script(file.find_symbol("script_path")) {}

  bool knows_file() const { return loop.length != 0; }

  perfhost::UnwindRule find_rule(const perfhost::CodePlace& place) const {
    return {.steps = loop.holds(place)};
  }

  perfhost::Step step(const perfhost::UnwindFrame& frame) const {
    if (std::getenv("UNWINDER_FAILS") != nullptr) throw perfhost::Error("no luck");
    if (std::getenv("UNWINDER_FOLDS") != nullptr) frame.fold();
    const std::uint64_t pointer = frame.get(PERFHOST_REGISTER_FP).value_or(0);
    for (std::uint64_t below = 8; frame.place().is_call && below < 64; below += 8) {
      std::array<char, 16> name{};
      std::array<char, 16> path{};
      if (frame.read_process(frame.word_at(pointer - below).value_or(0), name) &&
          std::string_view(name.data(), 8) == "routine:" &&
          frame.read_process(frame.file_start() + script.offset, path)) {
        frame.add_frame(&name[8], path.data(), static_cast<std::uint32_t>(name[8]));
        break;
      }
    }
    return perfhost::Step::as_usual;
  }

  perfhost::CodeRange loop;
  perfhost::CodeRange script;
};

}  // namespace

PERFHOST_PLUGIN(perfhost::unwinder<Routines>("toy", "The routines of a toy interpreter"))

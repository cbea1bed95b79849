// What is wrong with a profile, and what to do about it.
#pragma once

#include <array>

#include "engine/model/batch.hpp"

namespace perfhost::query {

class Recording;

// The gravest first.
enum class FlawKind : std::uint8_t {
  no_samples = PERFHOST_NOTE_NO_SAMPLES,
  lost = PERFHOST_NOTE_LOST,
  incomplete = PERFHOST_NOTE_INCOMPLETE,
  unnamed = PERFHOST_NOTE_UNNAMED,
  cut = PERFHOST_NOTE_CUT,
  no_stacks = PERFHOST_NOTE_NO_STACKS
};

std::string_view name_of(FlawKind kind);

constexpr double notable_percent = 1;

struct Flaw {
  FlawKind kind;
  double percent;  // Of the samples. 0 if that is unknown.
  std::string description;
  std::string fix;  // May be empty.
  bool is_notable;  // Worth a line after every command.

  std::string text() const { return fix.empty() ? description : description + ": " + fix; }
};

// A command that records has none of the options that say where files are.
enum class Occasion : std::uint8_t { reading, recording };

class Quality {
 public:
  void count(const model::Batch& batch);

  struct FileSamples {
    FileId file;
    std::uint64_t all = 0;
    std::uint64_t unnamed = 0;
  };
  // Every file that a sample or a stack is in, the most sampled first.
  std::vector<FileSamples> files(Recording& recording) const;

  std::uint64_t samples() const { return samples_; }

  // For a recording that has been read to its end.
  std::vector<Flaw> flaws(Recording& recording, Occasion occasion = Occasion::reading) const;

 private:
  void add_unnamed(Recording& recording, Occasion occasion, std::vector<Flaw>& flaws) const;
  void add_bare_interpreters(Recording& recording, std::vector<Flaw>& flaws) const;
  void add_unmarked_cuts(const Recording& recording, std::vector<Flaw>& flaws) const;
  void add_cut(std::uint64_t stacks, const std::string& how, std::string fix,
               std::vector<Flaw>& flaws) const;
  void add_losses(const Recording& recording, std::vector<Flaw>& flaws) const;
  void add_cuts(Recording& recording, std::vector<Flaw>& flaws) const;
  double percent(std::uint64_t samples) const;

  std::uint64_t samples_ = 0;
  // Each counts samples.
  ById<std::uint64_t> by_location_;
  ById<std::uint64_t> by_stack_;
  std::array<std::uint64_t, model::Cut::cause_count> by_unmarked_cut_{};
};

}  // namespace perfhost::query

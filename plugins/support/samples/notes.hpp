#pragma once

#include <perfhost/profile.hpp>

namespace perfhost::samples {

// For a format that has little room.
inline std::vector<Note> major_notes(const Profile& profile) {
  auto notes = profile.notes();
  std::erase_if(notes, [](const Note& note) { return note.is_minor; });
  return notes;
}

// What to call the profile in a file that is made to be sent.
inline std::string_view title_of(const Profile& profile) {
  const auto program = profile.fact("program");
  return program.empty() ? profile.fact("path") : program;
}

}  // namespace perfhost::samples

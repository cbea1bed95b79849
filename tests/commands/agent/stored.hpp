#pragma once

#include <regex>
#include <sstream>

#include "support/sandbox.hpp"

namespace perfhost::test {

// For tests that look into a store.
class StoreSandbox : public LiveSandbox {
 protected:
  // From profiles.db. Each line of the form "LABEL;...;main;...;leaf" that the pattern finds counts
  // under what its groups match, with '|' between them.
  Counts stored(const std::string& pattern, const std::string& labels = "",
                bool gives_periods = false) const {
    Counts counts;
    const std::regex expression(pattern);
    std::istringstream lines(output_of(
        "/usr/bin/python3 -B $SOURCE/tests/commands/agent/stored_stacks.py profiles.db " + labels));
    long samples = 0;
    long period = 0;
    for (std::string path; lines >> samples >> period && std::getline(lines.ignore(), path);) {
      std::smatch match;
      if (!std::regex_search(path, match, expression)) continue;
      std::string key;
      for (std::size_t group = 1; group < match.size(); ++group)
        key += (group == 1 ? "" : "|") + match.str(group);
      counts[key] += gives_periods ? period : samples;
    }
    return counts;
  }

  // A command that prints the answer of profiles.db, with blanks between the cells.
  static std::string query(const std::string& statement) {
    return "/usr/bin/python3 -c \"import sqlite3, sys\nfor row in sqlite3.connect('profiles.db')."
           "execute(sys.argv[1]): print(*row)\" \"" +
           statement + '"';
  }

  // A command that prints how many samples any store has.
  static std::string count_in(const std::string& store) {
    return "perfhost store list " + store + " | awk 'NR == 1 { sub(/^# */, \"\"); print $1 }'";
  }
  long samples_in(const std::string& store) const { return std::stol(output_of(count_in(store))); }
};

}  // namespace perfhost::test

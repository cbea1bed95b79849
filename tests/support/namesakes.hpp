#pragma once

#include <string>

namespace perfhost::test {

// Builds tests/support/programs/namesakes as FOLDER/first, and records all its faults in
// FOLDER/perf.data.
inline std::string record_namesakes(const std::string& folder, const std::string& compiler = "cc") {
  return "(set -e; mkdir -p " + folder + "; cd " + folder +
         "; cp $SOURCE/tests/support/programs/namesakes/* .\n" + compiler +
         " -O2 -g -fno-exceptions -Wl,--build-id main.cpp left.c right.c -o first\n"
         "ln -s first second\n"
         "perfhost record -q -m 16M -e faults:u -c 1 --call-graph auto,2048 ./first ./second)";
}

}  // namespace perfhost::test

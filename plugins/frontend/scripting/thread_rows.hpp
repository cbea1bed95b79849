#pragma once

#include <unordered_map>
#include <vector>

#include "abi/records.hpp"
#include "frontend/scripting/functions.hpp"

namespace perfhost::script {

// The rows of thread_table, comm_table and comm_thread_table. They need what the catalog forgets:
// when a thread got each of its names, and whether by an exec.
class ThreadRows {
 public:
  struct Rows {
    std::uint64_t thread = 0;
    std::uint64_t program = 0;  // The name that its process got at the last exec.
  };

  ThreadRows(Functions& functions, std::uint64_t machine, bool execs_are_marked);

  void follow(kernel::Record record, std::uint64_t time);

  bool is_named(std::int32_t tid) const;
  // Writes the rows that are still missing.
  Rows rows_of(std::int32_t pid, std::int32_t tid);

 private:
  struct Name {
    std::string text;
    std::uint64_t since = 0;
    bool by_exec = false;
    std::uint64_t row = 0;
  };

  struct Thread {
    std::int32_t pid;
    std::int32_t tid;
    std::vector<Name> names;  // The oldest first. There always is one.
    bool is_named = false;
    std::uint64_t row = 0;
  };

  Thread& thread(std::int32_t pid, std::int32_t tid);
  static void rename(Thread& thread, Name name);
  Name& program_of(Thread& leader) const;
  // Each says whether the row is new.
  bool write_thread(Thread& thread, const Thread& leader);
  bool write_name(Name& name, const Thread& thread);
  void write_link(const Name& name, const Thread& thread);

  Functions& functions_;
  std::uint64_t machine_;
  bool execs_are_marked_;
  std::unordered_map<std::int32_t, Thread> threads_;
  std::uint64_t last_thread_ = 0;
  std::uint64_t last_name_ = 0;
  std::uint64_t last_link_ = 0;
};

}  // namespace perfhost::script

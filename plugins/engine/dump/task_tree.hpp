// What report --tasks and --mmaps show: each thread of a recording under its parent.
#pragma once

#include <deque>
#include <map>
#include <perfhost/table_builder.hpp>

#include "engine/model/address_space.hpp"
#include "engine/perfdata/reader.hpp"

namespace perfhost::dump {

// Unlike the process history, it keeps the threads that have ended, and all that their records say.
class TaskTree {
 public:
  explicit TaskTree(perfdata::Reader& reader);  // Reads to the end.

  // In perf's layout, which scripts parse.
  void write_text(bool with_mappings, const std::function<void(std::string_view)>& write) const;
  TableBuilder task_table() const;
  TableBuilder mapping_table() const;

 private:
  struct Task {
    std::int32_t pid;
    std::int32_t tid;
    std::string name;
    std::shared_ptr<model::AddressSpace> space;  // Its files are indexes of `sources_`.
    Task* parent = nullptr;
    bool has_exited = false;
  };
  struct Source {
    std::string path;
    std::string access;  // Such as "r-xp".
    std::uint64_t inode;
  };
  struct Line {
    const Task* task;
    std::size_t depth;

    std::int32_t parent_id() const { return task->parent != nullptr ? task->parent->tid : -1; }
  };

  void play(kernel::Record record);
  void fork(const kernel::TaskRecord& ids, bool is_new);
  void map(const kernel::MappingRecord& record);
  Task& find_or_add(std::int32_t pid, std::int32_t tid);
  Task& add(std::int32_t pid, std::int32_t tid);
  std::vector<Line> lines() const;

  std::deque<Task> tasks_;
  std::map<std::int32_t, Task*> latest_;  // By tid.
  std::vector<Source> sources_ = {{}};    // The first stands for no file.
};

}  // namespace perfhost::dump

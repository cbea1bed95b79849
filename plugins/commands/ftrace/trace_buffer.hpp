#pragma once

#include <vector>

#include "journal.hpp"

namespace perfhost::ftrace {

// A buffer of the kernel's for one tracer, and its settings. That is an instance of our own where
// the kernel allows that tracer in one, and else the top-level buffer, if nobody is using it.
// Whatever is set is taken back when this object or its process ends.
class TraceBuffer {
 public:
  // Whether a setting belongs to one buffer, or holds for all.
  enum class Scope : bool { buffer, kernel };

  // All its functions throw rather than disturb another user of tracefs.
  TraceBuffer(std::string root, std::string tracer);

  std::string path_of(const std::string& name, Scope scope = Scope::buffer) const;
  bool has(const std::string& name, Scope scope = Scope::buffer) const;

  // One that this kernel lacks counts as "0".
  void set(const std::string& name, const std::string& value, Scope scope = Scope::buffer);
  // Such as set_ftrace_filter, which must be empty so far.
  void fill(const std::string& name, const std::vector<std::string>& items,
            Scope scope = Scope::buffer);

  // Takes all back now, and throws if it cannot.
  void restore() const { journal_.undo(); }

 private:
  std::string name_of(const std::string& name, Scope scope) const;
  bool make_instance();
  void claim_top_level();
  void claim_kernel_settings();
  void lock(int kind) const;

  std::string root_;
  std::string tracer_;
  std::string folder_;  // "instances/NAME/", or empty for the top level.
  // Locked by each run of ours: for itself alone by one that changes what is not its own.
  kernel::FileDescriptor lock_;
  Journal journal_;
  Guardian guardian_;
};

// Throws Error with the cause, unless this kernel has the tracer and we may use it.
void require_tracer(const std::string& root, const std::string& tracer);

}  // namespace perfhost::ftrace

// The system calls of this machine's architecture.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace perfhost::trace {

struct Constants;

// A 64-bit kernel numbers the calls of 32-bit programs in another way.
enum class Abi : std::uint8_t { native, compat };

enum class Kind : std::uint8_t {
  integer,  // These two have 32 bits, and the rest of their register may hold anything.
  unsigned_integer,
  long_integer,
  size,
  bits,
  pointer,
  descriptor,
  folder,  // A descriptor, or AT_FDCWD.
  path,
  mode,
  signal,
  constants,
  enumeration  // One of the kernel's, whose names are in its BTF.
};

struct Parameter {
  std::string_view name;
  Kind kind = Kind::integer;
  const Constants* constants = nullptr;
  std::string_view enum_type;
};

struct CallType {
  Abi abi = Abi::native;
  std::int64_t number = 0;
  std::string name;
  std::vector<Parameter> parameters;
  Kind result = Kind::long_integer;

  bool takes(Kind kind) const;
  bool is_exec() const { return name.starts_with("execve"); }
  bool is_sigreturn() const { return name.ends_with("sigreturn"); }
};

class CallTable {
 public:
  using Calls = std::map<std::pair<Abi, std::int64_t>, CallType>;

  CallTable();

  const Calls& all() const { return calls_; }
  // One that is not known is named by its number. The reference stays valid.
  const CallType& find(Abi abi, std::int64_t number);

 private:
  Calls calls_;
};

extern const std::string_view signatures;
extern const std::string_view i386_signatures;  // Where they differ.

}  // namespace perfhost::trace

// The system calls of this machine's architecture.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace perfhost::trace {

struct Constants;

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
  constants
};

struct Parameter {
  std::string_view name;
  Kind kind = Kind::integer;
  const Constants* constants = nullptr;
};

struct CallType {
  std::int64_t number = 0;
  std::string name;
  std::vector<Parameter> parameters;
  Kind result = Kind::long_integer;

  bool takes(Kind kind) const;
};

class CallTable {
 public:
  CallTable();

  const std::map<std::int64_t, CallType>& all() const { return calls_; }
  // One that is not known is named by its number. The reference stays valid.
  const CallType& operator[](std::int64_t number);

 private:
  std::map<std::int64_t, CallType> calls_;
};

extern const std::string_view signatures;

}  // namespace perfhost::trace

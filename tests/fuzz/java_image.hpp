#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace perfhost::fuzz {

// The memory of a tiny JVM, in which an interpreted method has called a compiled one, and that has
// called a stub from a loop that is inlined in it.
class JavaImage {
 public:
  static constexpr std::uint64_t start = 0x100000;
  static constexpr std::uint64_t mapped = 0x10000;
  static constexpr std::uint64_t registers = start + 0x100;  // PC, SP and FP of the sample.
  static constexpr std::string_view frames =
      "copy [stub] :0\na.B.inner a/B.java:300\na.B.outer a/B.java:7\na.B.main a/B.java:300\n";

  static std::uint64_t offset_of_symbol(std::string_view name);  // Or 0.

  explicit JavaImage(int release);

  const std::string& bytes() const { return bytes_; }

 private:
  using Address = std::uint64_t;
  using Fields = std::vector<std::pair<std::string, std::uint64_t>>;

  Address add(std::string_view bytes, std::size_t alignment = 8);
  Address add_text(const std::string& text) { return add(text + '\0', 1); }
  Address add_words(const std::vector<std::uint64_t>& words);
  Address add_struct(const std::string& type, const Fields& fields, std::string_view tail = {});
  void set(Address address, std::uint64_t value);
  void set_fields(Address address, const std::string& type, const Fields& fields);
  void set_static(const std::string& name, std::uint64_t value);

  std::string compressed(const std::vector<std::uint32_t>& numbers) const;
  Address add_symbol(const std::string& text);
  Address add_method(const std::string& name);
  Address add_blob(const std::string& name, std::string_view code, std::uint64_t frame_words);
  Address add_nmethod(Address outer, Address inner);
  Address add_interpreter();
  void add_heap(Address low);
  void add_counters();
  void add_tables();

  int release_;
  std::string bytes_;
  std::map<std::string, Address> statics_;
  std::vector<Address> blocks_;
};

}  // namespace perfhost::fuzz

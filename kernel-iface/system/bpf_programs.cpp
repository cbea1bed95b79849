#include "system/bpf_programs.hpp"

#include <linux/bpf.h>
#include <linux/btf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <map>

#include "abi/bytes.hpp"
#include "os/file_descriptor.hpp"

namespace perfhost::kernel {
namespace {

// The kernel refuses a request whose unused bytes are not zero, which braces do not promise.
bpf_attr empty_request() {
  bpf_attr request;
  std::memset(&request, 0, sizeof(request));
  return request;
}

int call_bpf(bpf_cmd command, bpf_attr& request) {
  return static_cast<int>(syscall(SYS_bpf, command, &request, sizeof(request)));
}

FileDescriptor open_object(bpf_cmd command, std::uint32_t id) {
  auto request = empty_request();
  request.start_id = id;
  return FileDescriptor(call_bpf(command, request));
}

std::uint64_t pointer_to(const void* data) { return reinterpret_cast<std::uintptr_t>(data); }

bool read_info(const FileDescriptor& object, auto& info) {
  auto request = empty_request();
  request.info.bpf_fd = static_cast<std::uint32_t>(object.get());
  request.info.info_len = sizeof(info);
  request.info.info = pointer_to(&info);
  return object && call_bpf(BPF_OBJ_GET_INFO_BY_FD, request) == 0;
}

// The bytes that follow a type of BTF, by its kind.
std::size_t tail_size(std::uint32_t info) {
  struct Tail {
    std::uint8_t fixed;
    std::uint8_t each;
  };
  constexpr std::array<Tail, 20> tails = {{{},     {4, 0},  {}, {12, 0}, {0, 12}, {0, 12}, {0, 8},
                                           {},     {},      {}, {},      {},      {},      {0, 8},
                                           {4, 0}, {0, 12}, {}, {4, 0},  {},      {0, 12}}};
  if (BTF_INFO_KIND(info) >= tails.size()) throw MalformedData("an unknown kind of type");
  const auto [fixed, each] = tails.at(BTF_INFO_KIND(info));
  return fixed + std::size_t{each} * BTF_INFO_VLEN(info);
}

using NamesByType = std::map<std::uint32_t, std::string>;

// A program's own name is cut at 15 letters, and its further functions have none but these.
NamesByType read_function_names(std::uint32_t btf_id) {
  const auto object = open_object(BPF_BTF_GET_FD_BY_ID, btf_id);
  bpf_btf_info info{};
  if (!read_info(object, info)) return {};
  std::string bytes(info.btf_size, '\0');
  info = {.btf = pointer_to(bytes.data()), .btf_size = info.btf_size};
  if (!read_info(object, info) || bytes.size() < sizeof(btf_header)) return {};
  btf_header header{};
  std::memcpy(&header, bytes.data(), sizeof(header));
  const auto content = std::string_view(bytes).substr(header.hdr_len);
  NamesByType names;
  try {
    ByteReader types(content.substr(header.type_off, header.type_len), ByteOrder::native);
    for (std::uint32_t type = 1; !types.rest().empty(); ++type) {
      const std::uint32_t name = types.u32();
      const std::uint32_t kind = types.u32();
      types.bytes(4 + tail_size(kind));
      if (BTF_INFO_KIND(kind) == BTF_KIND_FUNC) names[type] = &content.at(header.str_off + name);
    }
  } catch (const MalformedData&) {
    return names;  // The rest are named by their tags.
  }
  return names;
}

void add_functions(const FileDescriptor& program, std::map<std::uint32_t, NamesByType>& known,
                   bool with_code, std::vector<BpfFunction>& functions) {
  bpf_prog_info counts{};
  if (!read_info(program, counts)) return;
  const std::uint32_t count = counts.nr_jited_ksyms;
  std::vector<std::uint64_t> starts(count);
  std::vector<std::uint32_t> lengths(count);
  std::vector<std::array<unsigned char, BPF_TAG_SIZE>> tags(count);
  std::vector<bpf_func_info> types(count);
  std::string code(with_code ? counts.jited_prog_len : 0, '\0');
  bpf_prog_info info{};
  info.jited_prog_len = static_cast<std::uint32_t>(code.size());
  info.jited_prog_insns = pointer_to(code.data());
  info.nr_jited_ksyms = info.nr_jited_func_lens = info.nr_prog_tags = info.nr_func_info = count;
  info.jited_ksyms = pointer_to(starts.data());
  info.jited_func_lens = pointer_to(lengths.data());
  info.prog_tags = pointer_to(tags.data());
  info.func_info = pointer_to(types.data());
  info.func_info_rec_size = sizeof(bpf_func_info);
  if (count == 0 || !read_info(program, info)) return;
  const auto [names, is_new] = known.try_emplace(info.btf_id);
  if (is_new && info.btf_id != 0) names->second = read_function_names(info.btf_id);
  if (info.jited_prog_insns == 0) code.clear();  // The kernel hides it.
  for (std::uint32_t index = 0; index < count; ++index) {
    auto own_code = code.substr(0, lengths[index]);
    code.erase(0, lengths[index]);
    if (starts[index] == 0) continue;  // The kernel hides its addresses.
    std::string name = "bpf_prog_";
    for (const unsigned char byte : tags[index]) {
      std::array<char, 3> digits{};
      std::snprintf(digits.data(), digits.size(), "%02x", byte);
      name += digits.data();
    }
    auto own = names->second[types[index].type_id];
    if (own.empty()) own = index == 0 ? info.name : "F";
    if (!own.empty()) name.append("_").append(own);
    functions.push_back({starts[index], lengths[index], std::move(name), std::move(own_code)});
  }
}

}  // namespace

std::vector<BpfFunction> list_bpf_functions(bool with_code) {
  std::vector<BpfFunction> functions;
  std::map<std::uint32_t, NamesByType> known;
  for (auto request = empty_request(); call_bpf(BPF_PROG_GET_NEXT_ID, request) == 0;) {
    request.start_id = request.next_id;
    add_functions(open_object(BPF_PROG_GET_FD_BY_ID, request.next_id), known, with_code, functions);
  }
  return functions;
}

void set_bpf_entry(int map, const void* key, const void* value) {
  auto request = empty_request();
  request.map_fd = static_cast<std::uint32_t>(map);
  request.key = pointer_to(key);
  request.value = pointer_to(value);
  if (call_bpf(BPF_MAP_UPDATE_ELEM, request) != 0) throw_errno("cannot set an entry of a BPF map");
}

}  // namespace perfhost::kernel

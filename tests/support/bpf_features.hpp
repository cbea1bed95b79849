// The features in which perf keeps BPF programs, written from their description.
#pragma once

#include <linux/bpf.h>
#include <linux/btf.h>

#include <cstdint>
#include <string>

namespace perfhost::test {

// One program of one function, whose first line is at its start and whose second is at `offset`.
struct StoredBpfProgram {
  std::uint64_t start;
  std::string code;
  std::string source_path;
  std::uint64_t offset;

  static std::string bytes_of(const auto&... objects) {
    return (std::string(reinterpret_cast<const char*>(&objects), sizeof(objects)) + ...);
  }

  std::string programs() const {
    bpf_prog_info info{};
    std::string data;
    const auto add = [&](const std::string& array) {
      return (data += array).size() - array.size();
    };
    info.jited_prog_len = static_cast<std::uint32_t>(code.size());
    info.nr_jited_ksyms = info.nr_jited_func_lens = info.btf_id = 1;
    info.nr_line_info = info.nr_jited_line_info = 2;
    info.line_info_rec_size = sizeof(bpf_line_info);
    info.jited_prog_insns = add(code);
    info.jited_ksyms = add(bytes_of(start));
    info.jited_func_lens = add(bytes_of(info.jited_prog_len));
    info.line_info =
        add(bytes_of(bpf_line_info{0, 1, 0, 1 << 10}, bpf_line_info{1, 1, 0, 2 << 10}));
    info.jited_line_info = add(bytes_of(start, start + offset));
    return bytes_of(1U, unsigned{sizeof(info)}, static_cast<unsigned>(data.size()),
                    std::uint64_t{0b11011001}, info) +
           data;
  }

  std::string types() const {
    const auto strings = '\0' + source_path + '\0';
    const btf_header header{BTF_MAGIC, BTF_VERSION, 0, sizeof(header),
                            0,         0,           0, static_cast<unsigned>(strings.size())};
    return bytes_of(1U, 1U, header.hdr_len + header.str_len, header) + strings;
  }
};

}  // namespace perfhost::test

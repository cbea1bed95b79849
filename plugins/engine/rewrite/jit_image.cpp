#include "engine/rewrite/jit_image.hpp"

#include <fmt/format.h>
#include <gelf.h>

#include <array>
#include <bit>
#include <memory>

#include "engine/perfdata/encoder.hpp"
#include "engine/rewrite/jit_lines.hpp"
#include "os/output_file.hpp"

namespace perfhost::rewrite {
namespace {

using perfdata::Encoder;

struct Architecture {
  std::string_view prefix;  // Of what `uname -m` prints.
  std::uint16_t machine;
  bool is_64_bit;
  std::uint16_t narrow_machine = EM_NONE;
};

constexpr auto architectures = std::to_array<Architecture>({{"x86_64", EM_X86_64, true, EM_386},
                                                            {"aarch64", EM_AARCH64, true, EM_ARM},
                                                            {"arm64", EM_AARCH64, true, EM_ARM},
                                                            {"arm", EM_ARM, false},
                                                            {"i386", EM_386, false},
                                                            {"i586", EM_386, false},
                                                            {"i686", EM_386, false},
                                                            {"ppc64", EM_PPC64, true, EM_PPC},
                                                            {"ppc", EM_PPC, false},
                                                            {"s390x", EM_S390, true},
                                                            {"riscv64", EM_RISCV, true},
                                                            {"riscv32", EM_RISCV, false},
                                                            {"mips64", EM_MIPS, true},
                                                            {"mips", EM_MIPS, false},
                                                            {"sparc64", EM_SPARCV9, true},
                                                            {"loongarch64", EM_LOONGARCH, true}});

std::uint64_t unwinding_offset(const symbols::JitCode& code) { return (code.size + 7ULL) / 8 * 8; }

std::uint64_t size_with_unwinding(const symbols::JitCode& code) {
  return unwinding_offset(code) + code.unwinding.frames.size() + code.unwinding.index.size();
}

// libelf lays the sections out in the order of their making. Their bytes must outlive `finish`.
class ImageWriter {
 public:
  ImageWriter(const kernel::FileDescriptor& file, const ElfTarget& target) : target_(target) {
    elf_version(EV_CURRENT);
    elf_.reset(checked(elf_begin(file.get(), ELF_C_WRITE, nullptr)));
    checked(gelf_newehdr(elf_.get(), target.is_64_bit ? ELFCLASS64 : ELFCLASS32));
    checked(gelf_newphdr(elf_.get(), 1));
  }

  Elf_Data* add(std::string_view name, GElf_Shdr header, std::string_view bytes) {
    header.sh_name = static_cast<GElf_Word>(names_.size());
    names_.append(name).push_back('\0');
    Elf_Scn* section = checked(elf_newscn(elf_.get()));
    checked(gelf_update_shdr(section, &header));
    Elf_Data* data = checked(elf_newdata(section));
    data->d_align = std::max<std::uint64_t>(header.sh_addralign, 1);
    data->d_buf = const_cast<char*>(bytes.data());  // libelf only reads it.
    data->d_size = bytes.size();
    ++section_count_;
    return data;
  }

  // The code must be the first section.
  void add_symbol(std::string_view name, std::uint64_t size) {
    const std::size_t entry_size = gelf_fsize(elf_.get(), ELF_T_SYM, 1, EV_CURRENT);
    strings_.append(name).push_back('\0');
    add(".strtab", {.sh_type = SHT_STRTAB}, strings_);
    Elf_Data* table = add(".symtab",
                          {.sh_type = SHT_SYMTAB,
                           .sh_link = section_count_,
                           .sh_info = 1,
                           .sh_addralign = 8,
                           .sh_entsize = entry_size},
                          {reinterpret_cast<const char*>(symbols_.data()), 2 * entry_size});
    table->d_type = ELF_T_SYM;
    GElf_Sym symbol{1, GELF_ST_INFO(STB_GLOBAL, STT_FUNC), 0, 1, image_code_offset, size};
    checked(gelf_update_sym(table, 1, &symbol));
  }

  void finish(std::uint64_t loaded_size) {
    Elf_Data* names = add(".shstrtab", {.sh_type = SHT_STRTAB}, {});
    names->d_buf = names_.data();
    names->d_size = names_.size();
    GElf_Ehdr header;
    checked(gelf_getehdr(elf_.get(), &header));
    const bool is_little_endian = (target_.order == kernel::ByteOrder::native) ==
                                  (std::endian::native == std::endian::little);
    header.e_ident[EI_DATA] = is_little_endian ? ELFDATA2LSB : ELFDATA2MSB;
    header.e_type = ET_DYN;
    header.e_machine = target_.machine;
    header.e_version = EV_CURRENT;
    header.e_entry = image_code_offset;
    header.e_shstrndx = static_cast<GElf_Half>(section_count_);
    checked(gelf_update_ehdr(elf_.get(), &header));
    GElf_Phdr segment{PT_LOAD,           PF_R | PF_X, image_code_offset, image_code_offset,
                      image_code_offset, loaded_size, loaded_size,       8};
    checked(gelf_update_phdr(elf_.get(), 0, &segment));
    checked(elf_update(elf_.get(), ELF_C_WRITE) >= 0);
  }

 private:
  template <typename Result>
  static Result checked(Result result) {
    if (!result) throw std::runtime_error(elf_errmsg(-1));
    return result;
  }

  ElfTarget target_;
  std::unique_ptr<Elf, decltype(&elf_end)> elf_{nullptr, elf_end};
  GElf_Word section_count_ = 0;
  std::string names_{'\0'};
  std::string strings_{'\0'};
  std::array<GElf_Sym, 2> symbols_{};
};

void add_loaded_sections(ImageWriter& image, const symbols::JitCode& code) {
  const auto add = [&](std::string_view name, std::uint64_t flags, std::uint64_t offset,
                       std::uint64_t alignment, std::string_view bytes) {
    image.add(name,
              {.sh_type = SHT_PROGBITS,
               .sh_flags = SHF_ALLOC | flags,
               .sh_addr = image_code_offset + offset,
               .sh_addralign = alignment},
              bytes);
  };
  add(".text", SHF_EXECINSTR, 0, image_code_offset, code.bytes);
  const auto& [frames, index, is_mapped] = code.unwinding;
  if (frames.empty() && index.empty()) return;
  add(".eh_frame", 0, unwinding_offset(code), 8, frames);
  add(".eh_frame_hdr", 0, unwinding_offset(code) + frames.size(), 1, index);
}

std::string build_id_of(const symbols::JitCode& code, const LineSections& lines) {
  const std::size_t digest = std::hash<std::string>()(fmt::format(
      "{}{}{}{}{}", code.name, code.size, code.bytes, code.unwinding.frames, lines.line));
  return kernel::ByteWriter().u64(digest).bytes();
}

}  // namespace

ElfTarget ElfTarget::of(std::string_view architecture, std::uint32_t jit_machine,
                        kernel::ByteOrder order) {
  for (const auto& each : architectures) {
    if (!architecture.starts_with(each.prefix)) continue;
    if (jit_machine != EM_NONE && jit_machine == each.narrow_machine) {
      return {each.narrow_machine, false, order};
    }
    return {each.machine, each.is_64_bit, order};
  }
  for (const auto& each : architectures) {
    if (each.machine == jit_machine) return {each.machine, each.is_64_bit, order};
  }
  return {static_cast<std::uint16_t>(jit_machine), true, order};
}

std::uint64_t mapped_size_of(const symbols::JitCode& code) {
  return code.unwinding.is_mapped ? size_with_unwinding(code) : code.size;
}

std::string write_jit_image(const std::string& path, const symbols::JitCode& code,
                            const ElfTarget& target) {
  const auto lines = encode_lines(code, target);
  auto build_id = build_id_of(code, lines);
  Encoder note(target.order);
  note.u32(4).u32(build_id.size()).u32(NT_GNU_BUILD_ID).append("GNU").u8(0).append(build_id);
  // A dump is often in /tmp, where another user could have left a link by this name.
  kernel::OutputFile file(path, {.earlier = kernel::EarlierFile::displaced, .mode = 0644});
  try {
    ImageWriter image(file.descriptor(), target);
    add_loaded_sections(image, code);
    image.add(".note.gnu.build-id", {.sh_type = SHT_NOTE, .sh_addralign = 4}, note.bytes());
    if (!lines.line.empty()) {
      image.add(".debug_line", {.sh_type = SHT_PROGBITS}, lines.line);
      image.add(".debug_info", {.sh_type = SHT_PROGBITS}, lines.info);
      image.add(".debug_abbrev", {.sh_type = SHT_PROGBITS}, lines.abbreviations);
      image.add(".debug_aranges", {.sh_type = SHT_PROGBITS}, lines.ranges);
    }
    image.add_symbol(code.name, code.size);
    image.finish(size_with_unwinding(code));
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("cannot write {}: {}", path, error.what()));
  }
  file.publish();
  return build_id;
}

}  // namespace perfhost::rewrite

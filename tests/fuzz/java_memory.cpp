// A JVM's memory may hold any bytes. The input is all of it, with libjvm's exports at its start.
#include <algorithm>
#include <cstdlib>
#include <map>

#include "java_image.hpp"
#include "support/printable.hpp"
#include "targets.hpp"
#include "unwinders/java/hotspot.hpp"

namespace perfhost::fuzz {
namespace {

// One sample of the process, and the frames that are added to it.
class JavaSample {
 public:
  JavaSample(std::string_view memory, std::uint64_t time) : memory_(memory), time_(time) {
    std::array<std::uint64_t, 3> first{};
    read(JavaImage::registers, first.data(), sizeof(first));
    registers_ = {
        {PERFHOST_REGISTER_PC, first[0]}, {java::cpu::sp, first[1]}, {java::cpu::fp, first[2]}};
  }

  std::string unwind(java::HotSpot& unwinder) {
    for (int depth = 0; depth < 20; ++depth) {
      const std::uint64_t pc = registers_[PERFHOST_REGISTER_PC];
      const perfhost_code_place place{sizeof(place),
                                      depth == 0 ? 0U : unsigned{PERFHOST_PLACE_CALLS},
                                      depth == 0 ? pc : pc - 1};
      const auto frame = frame_at(place);
      if (unwinder.step(UnwindFrame(&frame)) != Step::caller) break;
    }
    return frames_;
  }

 private:
  static JavaSample& of(void* self) { return *static_cast<JavaSample*>(self); }

  int read(std::uint64_t address, void* buffer, std::size_t length) const {
    const std::uint64_t offset = address - JavaImage::start;
    if (offset > JavaImage::mapped || length > JavaImage::mapped - offset) return 0;
    std::fill_n(static_cast<char*>(buffer), length, '\0');
    if (offset < memory_.size()) memory_.copy(static_cast<char*>(buffer), length, offset);
    return 1;
  }

  perfhost_unwind_frame frame_at(const perfhost_code_place& place) {
    perfhost_unwind_frame frame{.size = sizeof(frame),
                                .time = time_,
                                .file_start = JavaImage::start,
                                .place = &place,
                                .self = this};
    frame.get_register = [](void* self, std::uint32_t number, std::uint64_t* value) {
      *value = of(self).registers_[number];
      return 1;
    };
    frame.set_register = [](void* self, std::uint32_t number, std::uint64_t value) {
      of(self).registers_[number] = value;
    };
    frame.read_word = [](void* self, std::uint64_t address, std::uint64_t* word) {
      return of(self).read(address, word, sizeof(*word));
    };
    frame.read_process = [](void* self, std::uint64_t address, void* buffer, std::size_t length) {
      return of(self).read(address, buffer, length);
    };
    frame.add_frame = [](void* self, perfhost_string name, perfhost_string path,
                         std::uint32_t line) {
      if (!is_printable_text(view(name)) || !is_printable_text(view(path))) std::abort();
      of(self).frames_ += std::string(view(name)) + " " + std::string(view(path)) + ":" +
                          std::to_string(line) + "\n";
    };
    frame.scratch = scratch_.data();
    frame.fold = [](void*) {};
    return frame;
  }

  std::string_view memory_;
  std::uint64_t time_;
  std::map<std::uint32_t, std::uint64_t> registers_;
  std::array<std::uint64_t, PERFHOST_SCRATCH_WORDS> scratch_{};
  std::string frames_;
};

}  // namespace

bool read_java_memory(std::string_view input) {
  perfhost_code_file file{sizeof(file), "libjvm.so", nullptr};
  file.image = [](void*) {
    static constexpr Elf64_Ehdr header{.e_machine = EM_X86_64};
    return perfhost_string{reinterpret_cast<const char*>(&header), sizeof(header)};
  };
  file.find_export =
      file.find_symbol = [](void*, const char* name, std::uint64_t* offset, std::uint64_t*) {
        *offset = JavaImage::offset_of_symbol(name);
        return *offset != 0 ? 1 : 0;
      };
  file.note = [](void*, perfhost_string) {};
  java::HotSpot unwinder{CodeFile(&file)};
  // The second has what the first has read checked again.
  const auto frames = JavaSample(input, java::now()).unwind(unwinder);
  return JavaSample(input, java::now()).unwind(unwinder) == frames && frames == JavaImage::frames;
}

Seeds java_memory_seeds() {
  return {JavaImage(17).bytes(), JavaImage(21).bytes(), JavaImage(25).bytes()};
}

}  // namespace perfhost::fuzz

#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <perfhost/host.hpp>
#include <perfhost/unwinder.hpp>
#include <set>

#include "engine/model/catalog.hpp"
#include "engine/symbols/origin.hpp"
#include "engine/unwind/rule.hpp"

namespace perfhost::unwind {

class OfferedFile;
class Unwinders;

// One plugin's hold on one file. Any thread may use it.
class Claim {
 public:
  struct Plugin {
    Loaded<perfhost_unwinder> loaded;
    std::mutex mutex;
    std::atomic<bool> has_failed = false;
  };

  Claim(const Host& host, Plugin& plugin, FileId file, bool has_image, void* state);
  ~Claim();

  const std::string& name() const { return plugin_.loaded.name; }
  FileId file() const { return file_; }
  bool has_image() const { return has_image_; }

  struct Answer {
    const Rule* rule = nullptr;  // Null if the host is to find it.
    bool steps = false;
    bool folds = false;

    explicit operator bool() const { return rule != nullptr || steps || folds; }
  };
  Answer ask(const perfhost_code_place& place, const Architecture& architecture);
  std::uint32_t step(const perfhost_unwind_frame& frame);  // Gives a PERFHOST_STEP_*.
  void end_process(std::uint64_t process);

  const perfhost_frame_list* frame_list() const { return frame_list_.get(); }  // Null for most.
  void add_listed_frames(const perfhost_listed_stack& stack);

  // From a table that the plugin has given. Null if it has none for the instruction.
  const Rule* rule_in(std::string_view eh_frame, std::uint64_t table_address,
                      std::uint64_t instruction, const Architecture& architecture);

 private:
  const Rule* keep(const Rule& rule);

  const Host& host_;
  Plugin& plugin_;
  FileId file_;
  bool has_image_;
  void* state_;
  std::unique_ptr<perfhost_frame_list> frame_list_;
  std::mutex mutex_;
  std::map<std::string, Rule> rules_;                                       // By their encodings.
  std::map<std::pair<const char*, std::uint64_t>, const Rule*> in_tables_;  // By table and offset.
};

// The DWARF number of a register as a plugin names it. Nothing if the CPU has no such one.
std::optional<unsigned> register_number(const Architecture& architecture, std::uint32_t name);

// The unwinder plugins, and the files that they have taken.
class Unwinders {
 public:
  // Only a recorder's may give notes, and one that watches for interpreters wants no others.
  enum class Use : std::uint8_t { reading, recording, watching };

  // For the command's thread. Without a host there are none.
  Unwinders(const std::optional<Host>& host, const model::Catalog& catalog,
            const symbols::Origin& origin, Use use);
  ~Unwinders();

  // The first call offers the file to each, which may take long. Any thread may ask, while no file
  // is added. `pid` is of a process that maps it.
  std::span<Claim* const> claims_on(FileId file, std::int32_t pid);

  void end_process(std::uint64_t process);

 private:
  struct Offer {
    std::once_flag once;
    std::unique_ptr<OfferedFile> file;
    std::deque<Claim> claims;
    std::vector<Claim*> pointers;
  };

  void make(Offer& offer, FileId file, std::int32_t pid);
  void note(std::string_view text);

  std::optional<Host> host_;
  const model::Catalog& catalog_;
  const symbols::Origin& origin_;
  Use use_;
  std::deque<Claim::Plugin> plugins_;
  std::mutex mutex_;
  std::map<FileId, Offer> offers_;
  std::vector<Claim*> claims_;
  std::set<std::string> notes_;
};

}  // namespace perfhost::unwind

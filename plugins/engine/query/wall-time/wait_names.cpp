#include "engine/query/wall-time/wait_names.hpp"

#include <perfhost/profile.h>

#include <initializer_list>

#include "support/text_scanner.hpp"

namespace perfhost::query {
namespace {

// Each word is a start of a name, or with a "$" after it a whole one. Leading underscores are
// ignored.
bool is_any_of(std::string_view words, std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  for (TextScanner rest(words); !rest.done();) {
    const auto word = rest.word();
    if (word.ends_with('$')
            ? name.substr(0, name.find_first_of(".@")) == word.substr(0, word.size() - 1)
            : name.starts_with(word))
      return true;
  }
  return false;
}

struct Signs {
  std::uint32_t reason;
  std::string_view functions;
};

std::uint32_t reason_by(std::initializer_list<Signs> all, std::string_view function) {
  for (const auto& [reason, functions] : all) {
    if (is_any_of(functions, function)) return reason;
  }
  return PERFHOST_REASON_UNKNOWN;
}

constexpr std::string_view of_network = "sk_ sock_ skb_ tcp_ udp_ inet_ inet6_ unix_ netlink_ rpc_";
constexpr std::string_view of_pipes = "pipe_ anon_pipe_ fifo_open wait_for_partner";

constexpr std::string_view c_libraries = "libc. libc- libpthread librt. ld- [vdso]";
// As a static program has them.
constexpr std::string_view c_functions =
    "GI_ libc_ lll_ futex_abstimed pthread_ new_sem_ IO_ internal_syscall syscall_cancel syscall$ "
    "sem_wait$ sem_timedwait$ sem_post$ clock_nanosleep$ nanosleep$ usleep$ sleep$ read$ write$ "
    "poll$ ppoll$ select$ pselect$ epoll_wait$ epoll_pwait$ recv$ send$ accept$ wait4$ waitpid$ "
    "fsync$ fdatasync$";

constexpr std::string_view runtime_libraries =
    "libstdc++ libc++ libgcc_s libgomp libomp libuv libevent libglib libjvm libjava libnio libnet.";
// The standard libraries of C++, Rust, Go and Java, and well-known ones that only wait and wake.
constexpr std::string_view runtime_functions =
    "std:: <std:: core:: gthread boost:: absl:: folly:: tokio:: mio:: parking_lot uv_ runtime. "
    "sync. time.Sleep syscall. internal/ java. jdk. sun. PGSemaphore LWLock WaitEventSet WaitLatch "
    "SetLatch ConditionVariable";

bool is_standard_script(std::string_view path) {
  const auto has = [&](std::string_view part) { return path.find(part) != std::string_view::npos; };
  return path.starts_with("node:") || path.starts_with("<frozen ") ||
         ((has("/lib/python3") || has("/lib64/python3")) && !has("-packages/"));
}

}  // namespace

Owner owner_of(const NamedFrame& frame) {
  if (frame.is_in_kernel) return is_of_scheduler(frame.function) ? Owner::scheduler : Owner::kernel;
  if (frame.source.empty() &&
      (is_any_of(c_libraries, frame.file) || frame.function.ends_with("@plt") ||
       is_any_of(c_functions, frame.function)))
    return Owner::c_library;
  const bool is_of_runtime = is_any_of(runtime_libraries, frame.file) ||
                             is_any_of(runtime_functions, frame.function) ||
                             is_standard_script(frame.source);
  return is_of_runtime ? Owner::runtime : Owner::program;
}

bool is_of_scheduler(std::string_view function) {
  return function.ends_with("wake_function") ||
         is_any_of(
             "schedule preempt_schedule cond_resched io_schedule perf_ traceiter_ try_to_wake_up "
             "wake_up_ "
             "pollwake ep_poll_callback wake_page_function swake_up",
             function);
}

// Work that is put off may also run as a thread leaves a system call, and is then that thread's
// own.
bool enters_interrupt(std::string_view function) {
  return is_any_of(
      "asm_sysvec_ asm_common_interrupt asm_fred_ el0t_64_irq$ el1h_64_irq$ el0_irq$ "
      "el1_irq$ call_on_irq_stack ret_from_intr apic_timer_interrupt do_IRQ$",
      function);
}

std::uint32_t reason_to_wait_in(std::string_view function) {
  return reason_by(
      {{PERFHOST_REASON_PAGE_FAULT,
        "handle_mm_fault handle_userfault do_user_addr_fault do_page_fault"},
       {PERFHOST_REASON_LOCK,
        "futex_ do_futex mutex_lock rt_mutex rwsem_ down$ down_ do_semtimedop locks_lock "
        "fcntl_setlk do_sys_flock"},
       {PERFHOST_REASON_DISK,
        "io_schedule folio_wait_ wait_on_page wait_on_buffer jbd2_ xlog_ blk_ submit_bio vfs_fsync "
        "do_fsync ksys_sync balance_dirty_pages read_events ext4_ xfs_ btrfs_"},
       {PERFHOST_REASON_NETWORK, of_network},
       {PERFHOST_REASON_SLEEP,
        "do_nanosleep hrtimer_nanosleep do_sys_pause sigsuspend do_sigtimedwait do_signal_stop"},
       {PERFHOST_REASON_PIPE, of_pipes},
       {PERFHOST_REASON_CHILD, "do_wait$ kernel_wait wait_for_vfork_done kernel_clone"},
       {PERFHOST_REASON_POLL, "ep_poll$ do_epoll_ do_sys_poll do_poll do_select poll_schedule_"}},
      function);
}

std::uint32_t reason_to_be_woken_by(std::string_view function) {
  return reason_by({{PERFHOST_REASON_NETWORK, of_network},
                    {PERFHOST_REASON_PIPE, of_pipes},
                    {PERFHOST_REASON_DISK, "blk_ bio_endio"},
                    {PERFHOST_REASON_SLEEP, "hrtimer_ process_timeout timerfd_"},
                    {PERFHOST_REASON_CHILD, "mm_release exit_mm do_notify_parent exit_notify"}},
                   function);
}

}  // namespace perfhost::query

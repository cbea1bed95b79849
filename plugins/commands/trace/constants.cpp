#include "constants.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>
#include <stdexcept>

namespace perfhost::trace {
namespace {

constexpr std::uint32_t all = UINT32_MAX;

// clang-format off
#define N(name) Constants::Named{static_cast<std::uint32_t>(name), #name}

std::vector<Constants> of_files_and_sockets() {
  return {
      {"open", "O_", O_ACCMODE,
       {N(O_RDONLY), N(O_WRONLY), N(O_RDWR)},
       {N(O_CREAT), N(O_EXCL), N(O_NOCTTY), N(O_TRUNC), N(O_APPEND), N(O_NONBLOCK), N(O_SYNC),
        N(O_DSYNC), N(O_ASYNC), N(O_DIRECT), N(O_TMPFILE), N(O_DIRECTORY), N(O_NOFOLLOW),
        N(O_NOATIME), N(O_CLOEXEC), N(O_PATH)}},
      {"fdflags", "O_", 0,
       {},
       {N(O_NONBLOCK), N(O_CLOEXEC), N(O_DIRECT)}},
      {"access", "", 0,
       {N(F_OK)},
       {N(R_OK), N(W_OK), N(X_OK)}},
      {"atflags", "AT_", 0,
       {},
       {N(AT_SYMLINK_NOFOLLOW), N(AT_REMOVEDIR), N(AT_SYMLINK_FOLLOW), N(AT_NO_AUTOMOUNT),
        N(AT_EMPTY_PATH), N(AT_STATX_FORCE_SYNC), N(AT_STATX_DONT_SYNC)}},
      {"whence", "SEEK_", all,
       {N(SEEK_SET), N(SEEK_CUR), N(SEEK_END), N(SEEK_DATA), N(SEEK_HOLE)}},
      {"fcntl", "F_", all,
       {N(F_DUPFD), N(F_GETFD), N(F_SETFD), N(F_GETFL), N(F_SETFL), N(F_GETLK), N(F_SETLK),
        N(F_SETLKW), N(F_SETOWN), N(F_GETOWN), N(F_OFD_GETLK), N(F_OFD_SETLK), N(F_OFD_SETLKW),
        N(F_SETLEASE), N(F_GETLEASE), N(F_NOTIFY), N(F_DUPFD_CLOEXEC), N(F_SETPIPE_SZ),
        N(F_GETPIPE_SZ), N(F_ADD_SEALS), N(F_GET_SEALS)}},
      {"family", "AF_", all,
       {N(AF_UNSPEC), N(AF_UNIX), N(AF_INET), N(AF_INET6), N(AF_NETLINK), N(AF_PACKET),
        N(AF_BLUETOOTH), N(AF_ALG), N(AF_VSOCK), N(AF_XDP)}},
      {"socket", "SOCK_", 0xf,
       {N(SOCK_STREAM), N(SOCK_DGRAM), N(SOCK_RAW), N(SOCK_RDM), N(SOCK_SEQPACKET), N(SOCK_PACKET)},
       {N(SOCK_CLOEXEC), N(SOCK_NONBLOCK)}},
      {"message", "MSG_", 0,
       {},
       {N(MSG_OOB), N(MSG_PEEK), N(MSG_DONTROUTE), N(MSG_TRUNC), N(MSG_DONTWAIT), N(MSG_EOR),
        N(MSG_WAITALL), N(MSG_CONFIRM), N(MSG_ERRQUEUE), N(MSG_NOSIGNAL), N(MSG_MORE),
        N(MSG_WAITFORONE), N(MSG_ZEROCOPY), N(MSG_FASTOPEN), N(MSG_CMSG_CLOEXEC)}},
      {"epoll", "EPOLL_CTL_", all,
       {N(EPOLL_CTL_ADD), N(EPOLL_CTL_DEL), N(EPOLL_CTL_MOD)}},
      {"lock", "LOCK_", 0,
       {},
       {N(LOCK_SH), N(LOCK_EX), N(LOCK_NB), N(LOCK_UN)}},
      {"ioctl", "", all,
       {N(TCGETS), N(TCSETS), N(TCSETSW), N(TCSETSF), N(TIOCGPGRP), N(TIOCSPGRP), N(TIOCGWINSZ),
        N(TIOCSWINSZ), N(TIOCSCTTY), N(TIOCGPTN), N(TIOCSPTLCK), N(FIONREAD), N(FIONBIO),
        N(FIOCLEX), N(FIONCLEX), N(FIOASYNC)}},
      {"rename", "RENAME_", 0,
       {},
       {N(RENAME_NOREPLACE), N(RENAME_EXCHANGE), N(RENAME_WHITEOUT)}},
      {"fadvice", "POSIX_FADV_", all,
       {N(POSIX_FADV_NORMAL), N(POSIX_FADV_RANDOM), N(POSIX_FADV_SEQUENTIAL),
        N(POSIX_FADV_WILLNEED), N(POSIX_FADV_DONTNEED), N(POSIX_FADV_NOREUSE)}},
      {"shutdown", "SHUT_", all,
       {N(SHUT_RD), N(SHUT_WR), N(SHUT_RDWR)}},
  };
}

std::vector<Constants> of_processes_and_memory() {
  return {
      {"prot", "PROT_", 0,
       {N(PROT_NONE)},
       {N(PROT_READ), N(PROT_WRITE), N(PROT_EXEC), N(PROT_GROWSDOWN), N(PROT_GROWSUP)}},
      {"map", "MAP_", MAP_TYPE,
       {N(MAP_SHARED), N(MAP_PRIVATE), N(MAP_SHARED_VALIDATE)},
       {N(MAP_FIXED), N(MAP_ANONYMOUS), N(MAP_GROWSDOWN), N(MAP_DENYWRITE), N(MAP_EXECUTABLE),
        N(MAP_LOCKED), N(MAP_NORESERVE), N(MAP_POPULATE), N(MAP_NONBLOCK), N(MAP_STACK),
        N(MAP_HUGETLB), N(MAP_SYNC), N(MAP_FIXED_NOREPLACE)}},
      {"remap", "MREMAP_", 0,
       {},
       {N(MREMAP_MAYMOVE), N(MREMAP_FIXED), N(MREMAP_DONTUNMAP)}},
      {"advice", "MADV_", all,
       {N(MADV_NORMAL), N(MADV_RANDOM), N(MADV_SEQUENTIAL), N(MADV_WILLNEED), N(MADV_DONTNEED),
        N(MADV_FREE), N(MADV_REMOVE), N(MADV_DONTFORK), N(MADV_DOFORK), N(MADV_MERGEABLE),
        N(MADV_UNMERGEABLE), N(MADV_HUGEPAGE), N(MADV_NOHUGEPAGE), N(MADV_DONTDUMP),
        N(MADV_DODUMP), N(MADV_WIPEONFORK), N(MADV_KEEPONFORK), N(MADV_COLD), N(MADV_PAGEOUT),
        N(MADV_POPULATE_READ), N(MADV_POPULATE_WRITE)}},
      {"futex", "FUTEX_", 0x7f,
       {N(FUTEX_WAIT), N(FUTEX_WAKE), N(FUTEX_REQUEUE), N(FUTEX_CMP_REQUEUE), N(FUTEX_WAKE_OP),
        N(FUTEX_LOCK_PI), N(FUTEX_UNLOCK_PI), N(FUTEX_TRYLOCK_PI), N(FUTEX_WAIT_BITSET),
        N(FUTEX_WAKE_BITSET), N(FUTEX_WAIT_REQUEUE_PI), N(FUTEX_CMP_REQUEUE_PI)},
       {N(FUTEX_PRIVATE_FLAG), N(FUTEX_CLOCK_REALTIME)}},
      {"clone", "CLONE_", CSIGNAL,
       {N(SIGCHLD)},
       {N(CLONE_VM), N(CLONE_FS), N(CLONE_FILES), N(CLONE_SIGHAND), N(CLONE_PIDFD),
        N(CLONE_PTRACE), N(CLONE_VFORK), N(CLONE_PARENT), N(CLONE_THREAD), N(CLONE_NEWNS),
        N(CLONE_SYSVSEM), N(CLONE_SETTLS), N(CLONE_PARENT_SETTID), N(CLONE_CHILD_CLEARTID),
        N(CLONE_UNTRACED), N(CLONE_CHILD_SETTID), N(CLONE_NEWCGROUP), N(CLONE_NEWUTS),
        N(CLONE_NEWIPC), N(CLONE_NEWUSER), N(CLONE_NEWPID), N(CLONE_NEWNET), N(CLONE_IO)}},
      {"how", "SIG_", all,
       {N(SIG_BLOCK), N(SIG_UNBLOCK), N(SIG_SETMASK)}},
      {"wait", "", 0,
       {},
       {N(WNOHANG), N(WUNTRACED), N(WEXITED), N(WCONTINUED), N(WNOWAIT), N(__WALL)}},
      {"resource", "RLIMIT_", all,
       {N(RLIMIT_CPU), N(RLIMIT_FSIZE), N(RLIMIT_DATA), N(RLIMIT_STACK), N(RLIMIT_CORE),
        N(RLIMIT_RSS), N(RLIMIT_NPROC), N(RLIMIT_NOFILE), N(RLIMIT_MEMLOCK), N(RLIMIT_AS),
        N(RLIMIT_LOCKS), N(RLIMIT_SIGPENDING), N(RLIMIT_MSGQUEUE), N(RLIMIT_NICE),
        N(RLIMIT_RTPRIO), N(RLIMIT_RTTIME)}},
      {"random", "GRND_", 0,
       {},
       {N(GRND_NONBLOCK), N(GRND_RANDOM), N(GRND_INSECURE)}},
      {"prctl", "PR_", all,
       {N(PR_SET_PDEATHSIG), N(PR_GET_DUMPABLE), N(PR_SET_DUMPABLE), N(PR_SET_KEEPCAPS),
        N(PR_SET_NAME), N(PR_GET_NAME), N(PR_SET_SECCOMP), N(PR_CAPBSET_READ), N(PR_CAPBSET_DROP),
        N(PR_SET_TIMERSLACK), N(PR_SET_CHILD_SUBREAPER), N(PR_SET_NO_NEW_PRIVS),
        N(PR_CAP_AMBIENT), N(PR_SET_VMA)}},
      {"clock", "CLOCK_", all,
       {N(CLOCK_REALTIME), N(CLOCK_MONOTONIC), N(CLOCK_PROCESS_CPUTIME_ID),
        N(CLOCK_THREAD_CPUTIME_ID), N(CLOCK_MONOTONIC_RAW), N(CLOCK_REALTIME_COARSE),
        N(CLOCK_MONOTONIC_COARSE), N(CLOCK_BOOTTIME), N(CLOCK_TAI)}},
  };
}

#undef N
// clang-format on

}  // namespace

const Constants& constants_named(std::string_view kind) {
  static const std::array topics = {of_files_and_sockets(), of_processes_and_memory()};
  for (const auto& sets : topics) {
    const auto found = std::ranges::find(sets, kind, &Constants::kind);
    if (found != sets.end()) return *found;
  }
  throw std::logic_error(fmt::format("no constants are named {}", kind));
}

void Constants::append_text(std::uint32_t value, std::string& text) const {
  const std::size_t start = text.size();
  const auto add = [&](std::string_view name) {
    if (text.size() != start) text += '|';
    text += name.substr(name.starts_with(prefix) ? prefix.size() : 0);
  };
  const auto choice = std::ranges::find(choices, mask != 0 ? value & mask : value, &Named::value);
  if (choice != choices.end()) {
    add(choice->name);
    value &= ~mask;
  }
  for (const auto& [bits, name] : flags) {
    if ((value & bits) != bits) continue;
    add(name);
    value &= ~bits;
  }
  if (value != 0) add(fmt::format("{:#x}", value));
  if (text.size() == start) text += '0';
}

}  // namespace perfhost::trace

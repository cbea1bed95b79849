/* Preloaded, it makes every file system one that has no O_TMPFILE. */
#include <errno.h>
#include <linux/fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((visibility("default"))) int openat(int folder, const char* path, int flags,
                                                  unsigned mode) {
  if ((flags & O_TMPFILE) != O_TMPFILE) return (int)syscall(SYS_openat, folder, path, flags, mode);
  errno = EOPNOTSUPP;
  return -1;
}

// Runs its arguments as an ordinary user. BusyBox's setpriv cannot.
#include <grp.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char** argv) {
  enum { nobody = 65534 };
  if (argc > 1 && setgroups(0, NULL) == 0 && setgid(nobody) == 0 && setuid(nobody) == 0)
    execvp(argv[1], argv + 1);
  perror("as-nobody");
  return 127;
}

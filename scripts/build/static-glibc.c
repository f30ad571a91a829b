// A static glibc still loads the machine's name-service and character-set modules, and crashes on ones from another
// version: `bfs -ls` would die on a file whose owner is not in /etc/passwd. This is linked into bfs and ugrep.
#include <nss.h>
#include <stddef.h>

void *__wrap___libc_dlopen_mode(const char *name, int mode) { return NULL; }

__attribute__((constructor)) static void take_names_from_files(void) {
  __nss_configure_lookup("passwd", "files");
  __nss_configure_lookup("group", "files");
}

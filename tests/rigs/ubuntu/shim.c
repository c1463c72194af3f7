/* Ubuntu's kernel, for LD_PRELOAD: with Yama, only its ancestors may see a process's system call. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>

int open64(const char *path, int flags, int mode)
{
    if (fnmatch("/proc/*/syscall", path, 0) == 0) {
        errno = EPERM;
        return -1;
    }
    int (*glibcs)(const char *, int, ...) = dlsym(RTLD_NEXT, "open64");
    return glibcs(path, flags, mode);
}

/* Two behaviours of macOS, for LD_PRELOAD on Linux. */
#define _GNU_SOURCE
#include <ctype.h>
#include <dlfcn.h>
#include <sys/epoll.h>
#include <sys/statfs.h>
#include <sys/stat.h>
#include <linux/magic.h>

/* In a UTF-8 locale, isspace() is true of the bytes 0x85 and 0xA0. glibc's macro looks them up in
 * this table, which is indexed from -128. */
const unsigned short **__ctype_b_loc(void)
{
    static unsigned short classes[128 + 256];
    static const unsigned short *zero;
    if (zero)
        return &zero;
    const unsigned short **(*glibcs)(void) = dlsym(RTLD_NEXT, "__ctype_b_loc");
    for (int byte = -128; byte < 256; byte++)
        classes[128 + byte] = (*glibcs())[byte] | (byte == 0x85 || byte == 0xA0 ? _ISspace : 0);
    zero = &classes[128];
    return &zero;
}

/* kqueue does not report the end of a named pipe. This is stricter: it reports nothing of one, so
 * a program that waits for such a pipe in its event loop hangs. */
int epoll_ctl(int set, int operation, int file, struct epoll_event *event)
{
    struct stat kind;
    struct statfs system;
    if (fstat(file, &kind) == 0 && S_ISFIFO(kind.st_mode) && fstatfs(file, &system) == 0
        && system.f_type != PIPEFS_MAGIC)
        return 0;
    int (*linuxs)(int, int, int, struct epoll_event *) = dlsym(RTLD_NEXT, "epoll_ctl");
    return linuxs(set, operation, file, event);
}

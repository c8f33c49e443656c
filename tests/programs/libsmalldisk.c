// Preloaded, this makes every file seem to be alone on a disk of one MiB.
#include <sys/stat.h>
#include <sys/statvfs.h>

int fstatvfs(int file, struct statvfs *disk) {
    enum { BLOCK = 4096, BLOCKS = 256 };
    struct stat status;
    int result = fstat(file, &status);
    *disk = (struct statvfs){.f_frsize = BLOCK, .f_blocks = BLOCKS, .f_bavail = BLOCKS - status.st_size / BLOCK};
    return result;
}

// And every folder on one with 24 KiB to spare.
int statvfs(const char *path, struct statvfs *disk) {
    (void)path;
    *disk = (struct statvfs){.f_frsize = 4096, .f_blocks = 256, .f_bavail = 6};
    return 0;
}

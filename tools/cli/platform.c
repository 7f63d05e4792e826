#include "cli/platform.h"

#include "core/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

double get_monotonic_time(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double convert_to_seconds(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

resource_usage get_resource_usage(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (resource_usage){convert_to_seconds(usage.ru_utime) + convert_to_seconds(usage.ru_stime),
                            1024 * (double)usage.ru_maxrss};
}

bool is_terminal(FILE *stream) {
    return isatty(fileno(stream));
}

void reserve_standard_descriptors(void) {
    /* open returns the lowest free descriptor. Reads and writes on an O_PATH descriptor fail as on a closed one. */
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0) open("/", O_PATH);
}

void disable_blas_threads(void) {
    setenv("OPENBLAS_NUM_THREADS", "1", true);
}

void prepare_heap(void) {
    constexpr int MAX_HEAP_BLOCK_SIZE = 32 << 20; /* glibc's limit. */
    mallopt(M_MMAP_THRESHOLD, MAX_HEAP_BLOCK_SIZE);
    mallopt(M_TRIM_THRESHOLD, 2 * MAX_HEAP_BLOCK_SIZE);
    /* Each block is marked for huge pages, and stays in the heap, untouched, after it is freed. */
    void *blocks[2];
    for (int i = 0; i < 2; i++) blocks[i] = allocate_array(MAX_HEAP_BLOCK_SIZE - (1 << 20), 1);
    for (int i = 0; i < 2; i++) free(blocks[i]);
}

file_status get_file_status(const char *path) {
    struct stat info;
    if (stat(path, &info) != 0) return (file_status){};
    return (file_status){true,
                         S_ISREG(info.st_mode),
                         S_ISDIR(info.st_mode),
                         info.st_dev,
                         info.st_ino,
                         (uint64_t)info.st_size,
                         (uint64_t)info.st_mtim.tv_sec * 1000000000 + (uint64_t)info.st_mtim.tv_nsec};
}

char *get_canonical_path(const char *path) {
    return realpath(path, nullptr);
}

bool read_symbolic_link(const char *path, char target[PATH_MAX]) {
    memset(target, 0, PATH_MAX); /* readlink writes no terminator. */
    return readlink(path, target, PATH_MAX - 1) >= 0;
}

static bool is_open_for_writing(int descriptor, const struct stat *file) {
    struct stat info;
    return fstat(descriptor, &info) == 0 && info.st_dev == file->st_dev && info.st_ino == file->st_ino &&
           (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

int find_output_descriptor(const char *path) {
    struct stat file;
    if (stat(path, &file) != 0) return -1;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (is_open_for_writing(descriptor, &file)) return descriptor;
    int found = -1;
    DIR *directory = opendir("/dev/fd");
    for (const struct dirent *entry; directory && found < 0 && (entry = readdir(directory));) {
        const int descriptor = (int)strtol(entry->d_name, nullptr, 10);
        if (descriptor > STDERR_FILENO && is_open_for_writing(descriptor, &file)) found = descriptor;
    }
    if (directory) closedir(directory);
    return found;
}

FILE *open_descriptor_copy(int descriptor) {
    if ((fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY) {
        errno = EBADF;
        return nullptr;
    }
    const int copy = dup(descriptor);
    return copy < 0 ? nullptr : fdopen(copy, "w");
}

static const char *temporary_paths[MAX_TEMPORARY_FILES], *lock_paths[MAX_TEMPORARY_FILES];
static int lock_descriptors[MAX_TEMPORARY_FILES];
static volatile sig_atomic_t temporary_count, lock_count, is_committing, pending_signal;
static char memory_message[128];

void release_file_locks(void) {
    while (lock_count > 0) {
        lock_count--;
        unlink(lock_paths[lock_count]);
        close(lock_descriptors[lock_count]);
    }
}

static void remove_temporary_files(void) {
    for (int i = 0; i < temporary_count; i++) unlink(temporary_paths[i]);
    release_file_locks();
}

static void handle_fatal_signal(int number) {
    const bool is_crash =
        number == SIGSEGV || number == SIGBUS || number == SIGABRT || number == SIGFPE || number == SIGTRAP;
    /* NOLINTNEXTLINE(bugprone-signal-handler): POSIX allows a signal handler to read errno. */
    const bool is_out_of_memory = is_crash && errno == ENOMEM;
    pending_signal = number;
    if (is_committing && !is_crash) return;
    remove_temporary_files();
    if (is_out_of_memory) {
        [[maybe_unused]] const ssize_t length = write(STDERR_FILENO, memory_message, strlen(memory_message));
        _exit(1);
    }
    signal(number, SIG_DFL);
    raise(number);
}

void install_signal_handlers(const char *tool) {
    static const int numbers[] = {SIGINT,  SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU,
                                  SIGABRT, SIGSEGV, SIGBUS, SIGFPE,  SIGTRAP};
    snprintf(memory_message, sizeof memory_message, "%s: error: out of memory in a library\n", tool);
    atexit(remove_temporary_files);
    /* A signal that is ignored, as under nohup, or that a sanitizer handles, keeps that disposition. */
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction previous;
        if (sigaction(numbers[i], nullptr, &previous) == 0 && previous.sa_handler == SIG_DFL)
            signal(numbers[i], handle_fatal_signal);
    }
    signal(SIGXFSZ, SIG_IGN); /* The write fails instead. */
}

FILE *create_temporary_file(char *path_template) {
    /* Not mkstemp, whose mode of 0600 would override the umask and the directory's default ACL. */
    uint64_t suffix;
    if (getentropy(&suffix, sizeof suffix) != 0) return nullptr;
    snprintf(path_template + strlen(path_template) - strlen(TEMPORARY_SUFFIX), sizeof TEMPORARY_SUFFIX, "%016" PRIx64,
             suffix);
    temporary_paths[temporary_count] = path_template;
    temporary_count++;
    return fopen(path_template, "w+bx");
}

void copy_permissions(const char *source_path, FILE *file) {
    static const char acl_name[] = "system.posix_acl_access";
    const int descriptor = fileno(file);
    struct stat source;
    if (stat(source_path, &source) != 0) return;
    const bool has_same_group =
        fchown(descriptor, source.st_uid, source.st_gid) == 0 || fchown(descriptor, (uid_t)-1, source.st_gid) == 0;
    char acl[4096];
    const ssize_t acl_size = getxattr(source_path, acl_name, acl, sizeof acl);
    if (acl_size > 0)
        fsetxattr(descriptor, acl_name, acl, (size_t)acl_size, 0);
    else
        fremovexattr(descriptor, acl_name);
    /* A different group gets only the access that all other users had. */
    const mode_t group_mask = has_same_group ? S_IRWXG : (source.st_mode & S_IRWXO) << 3;
    fchmod(descriptor, source.st_mode & (S_IRWXU | group_mask | S_IRWXO));
}

void acquire_file_lock(const char *path) {
    for (;;) {
        const int descriptor = open(path, O_RDWR | O_CREAT | O_NOFOLLOW, 0666);
        if (descriptor < 0) return;
        fchmod(descriptor, 0666); /* For other users' bakes in a shared directory. */
        const bool is_supported = lockf(descriptor, F_LOCK, 0) == 0;
        /* The previous holder unlinks the file, and a lock on an unlinked file excludes nobody. */
        struct stat current;
        if (!is_supported || (stat(path, &current) == 0 && is_open_for_writing(descriptor, &current))) {
            lock_paths[lock_count] = path;
            lock_descriptors[lock_count] = descriptor;
            lock_count++;
            return;
        }
        close(descriptor);
    }
}

int commit_temporary_files(char *const *destinations, char *const *stale_paths, size_t stale_count) {
    is_committing = true;
    while (temporary_count > 0 && rename(temporary_paths[temporary_count - 1], destinations[temporary_count - 1]) == 0)
        temporary_count--;
    for (size_t i = 0; i < stale_count && temporary_count == 0; i++) unlink(stale_paths[i]);
    is_committing = false;
    if (pending_signal) handle_fatal_signal(pending_signal);
    return temporary_count - 1;
}

bool edit_mapped_file(FILE *file, size_t size, void (*edit)(bake_bytes bytes)) {
    uint8_t *bytes = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0);
    if (bytes == MAP_FAILED) return false;
    edit((bake_bytes){bytes, size});
    munmap(bytes, size);
    return true;
}

/* Preloaded into a program, prints each table that it gives to getopt, then lets getopt go on. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

/* The tables of a program that this one starts are not its own. */
__attribute__((constructor)) static void keep_from_children(void) { unsetenv("LD_PRELOAD"); }

static void record(const char *letters, const struct option *words, const char *dashes) {
    dprintf(2, "\n@letters %s\n", letters ? letters : "");
    for (; words && words->name; words++)
        dprintf(2, "@word %s %s %d\n", dashes, words->name, words->has_arg);
}

#define SHORT(name)                                                      \
    int name(int count, char *const *args, const char *letters) {        \
        __typeof__(&getopt) real = dlsym(RTLD_NEXT, #name);              \
        record(letters, NULL, "");                                       \
        return real(count, args, letters);                               \
    }
#define LONG(name, dashes)                                               \
    int name(int count, char *const *args, const char *letters,          \
             const struct option *words, int *index) {                   \
        __typeof__(&getopt_long) real = dlsym(RTLD_NEXT, #name);         \
        record(letters, words, dashes);                                  \
        return real(count, args, letters, words, index);                 \
    }

SHORT(getopt)
SHORT(__posix_getopt)
LONG(getopt_long, "--")
LONG(getopt_long_only, "-")

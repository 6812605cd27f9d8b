// Preloaded, it tells rank 0 half a second late that the first fence of MPI_Init has ended.

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void (*Callback)(int, void*);
typedef int (*Fence)(const void*, size_t, const void*, size_t, Callback, void*);

static Callback first;

static void* wait_and_tell(void* data) {
  fclose(fopen(getenv("LATE_FENCE_MARK"), "w"));
  usleep(500000);
  first(0, data);
  return NULL;
}

// PMIx's own thread must stay free, to look up the rank that calls early.
static void tell_late(int status, void* data) {
  pthread_t thread;
  if (status != 0 || pthread_create(&thread, NULL, wait_and_tell, data) != 0) abort();
}

int PMIx_Fence_nb(const void* ranks, size_t count, const void* info, size_t infos, Callback ended,
                  void* data) {
  if (first == NULL && strcmp(getenv("PMIX_RANK"), "0") == 0) {
    first = ended;
    ended = tell_late;
  }
  // Open MPI loads this library privately, where RTLD_NEXT does not look.
  const Fence fence = (Fence)dlsym(dlopen("libpmix.so.2", RTLD_LAZY), "PMIx_Fence_nb");
  return fence(ranks, count, info, infos, ended, data);
}

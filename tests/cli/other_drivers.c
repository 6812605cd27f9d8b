// Preloaded, this makes PoCL's devices answer as other makers' do. It also stands in for AMD's HSA runtime.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static int setting(const char* name) { return getenv(name) == NULL ? 0 : atoi(getenv(name)); }

int clGetDeviceInfo(void* device, unsigned query, size_t size, unsigned char* answer, size_t* length) {
  static unsigned char tiles = 0;
  if (setting("MOCK_AMD_GPUS") != 0 && query == 0x4037) {
    answer[21] = 2;
  } else if (setting("MOCK_INTEL") != 0 && query == 0x1001) {
    memcpy(answer, &(uint32_t){0x8086}, 4);
  } else if (setting("MOCK_INTEL") != 0 && query == 0x410F) {
    memcpy(answer, (uint32_t[]){0, 0x18, 0, 0}, 16);
  } else if (setting("MOCK_INTEL") != 0 && query == 0x106A) {
    answer[15] = 1 + tiles++ % 2;
  } else if (setting("MOCK_GPU") != 0 && query == 0x1000) {
    memcpy(answer, &(uint64_t){4}, 8);
  } else {
    int (*real)(void*, unsigned, size_t, void*, size_t*) = dlsym(RTLD_NEXT, "clGetDeviceInfo");
    return real(device, query, size, answer, length);
  }
  return 0;
}

int clBuildProgram(void* program, unsigned count, void* devices, const char* options, void* notify, void* data) {
  int (*real)(void*, unsigned, void*, const char*, void*, void*) = dlsym(RTLD_NEXT, "clBuildProgram");
  const int status = setting("MOCK_BUILD_STATUS");
  return status != 0 ? status : real(program, count, devices, options, notify, data);
}

int clGetProgramBuildInfo(void* program, void* device, unsigned query, size_t size, char* log,
                          size_t* length) {
  if (length != NULL) *length = 0;
  return 0;
}

// Agent 0 is the CPU. The GPUs are all on bus 2, each in a domain of its own, as on an MI300A node.
int hsa_iterate_agents(int (*visit)(uint64_t, void*), void* data) {
  for (int agent = 0; agent <= setting("MOCK_AMD_GPUS"); ++agent) visit(agent, data);
  return 0;
}

int hsa_agent_get_info(uint64_t agent, int query, uint32_t* answer) {
  if (query == 17) *answer = agent != 0;
  if (query == 0xA006) *answer = 0x200;
  if (query == 0xA00F) *answer = setting("MOCK_FIRST_DOMAIN") + agent - 1;
  return 0;
}

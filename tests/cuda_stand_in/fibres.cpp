// The fortified longjmp refuses to change stacks.
#undef _FORTIFY_SOURCE

#include "fibres.hpp"

#include <ucontext.h>

#include <algorithm>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

#include "intrinsics.hpp"

StandInIndex threadIdx, blockIdx, blockDim, gridDim;
alignas(16) double shared_memory[48 * 1024 / sizeof(double)];

namespace stand_in {
namespace {

struct Fibre {
  jmp_buf place;
  bool is_done;
  char stack[32 * 1024];
};

jmp_buf scheduler;
std::vector<std::unique_ptr<Fibre>> fibres;
const std::function<void()>* body;

// swapcontext would make a system call at every barrier, which costs more than the kernels do.
void jump(jmp_buf from, jmp_buf to) {
  if (_setjmp(from) == 0) _longjmp(to, 1);
}

void serve_blocks() {
  Fibre& own = *fibres.back();
  while (true) {
    jump(own.place, scheduler);
    (*body)();
    own.is_done = true;
  }
}

void add_fibre() {
  Fibre& fibre = *fibres.emplace_back(std::make_unique<Fibre>());
  ucontext_t start;
  getcontext(&start);
  start.uc_stack = {fibre.stack, 0, sizeof fibre.stack};
  start.uc_link = nullptr;
  makecontext(&start, serve_blocks, 0);
  if (_setjmp(scheduler) == 0) setcontext(&start);
}

// A race shows as a result that depends on the order, so the order turns round at every barrier.
void run_block(unsigned threads, bool backward) {
  for (unsigned i = 0; i < threads; ++i) fibres[i]->is_done = false;
  for (unsigned done = 0; done < threads; backward = !backward) {
    for (unsigned i = 0; i < threads; ++i) {
      threadIdx.x = backward ? threads - 1 - i : i;
      jump(scheduler, fibres[threadIdx.x]->place);
      done += fibres[threadIdx.x]->is_done ? 1 : 0;
    }
    if (done != 0 && done != threads) fatal("some threads of a block missed a barrier");
  }
}

}  // namespace

void fatal(const char* what) {
  std::fprintf(stderr, "stand-in: %s\n", what);
  std::abort();
}

void run_grid(unsigned blocks, unsigned threads, std::size_t shared_bytes,
              const std::function<void()>& thread) {
  static unsigned launches = 0;
  const bool backward = ++launches % 3 == 0;
  while (fibres.size() < threads) add_fibre();
  body = &thread;
  gridDim.x = blocks;
  blockDim.x = threads;
  auto* const shared = reinterpret_cast<unsigned char*>(shared_memory);
  const std::size_t watched = std::min(shared_bytes + 1024, sizeof shared_memory);
  for (unsigned i = 0; i < blocks; ++i) {
    blockIdx.x = backward ? blocks - 1 - i : i;
    std::memset(shared, 0xFF, watched);
    run_block(threads, backward);
    if (std::any_of(shared + shared_bytes, shared + watched,
                    [](unsigned char byte) { return byte != 0xFF; })) {
      fatal("a block wrote past its shared memory");
    }
  }
}

}  // namespace stand_in

void __syncthreads() {  // NOLINT
  stand_in::jump(stand_in::fibres[threadIdx.x]->place, stand_in::scheduler);
}

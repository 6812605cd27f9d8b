// The kernels that are no part of a step. All kernels share one signature, so most ignore `trade`.

HYDRO_FN int64 global_index() { return (int64)group_index() * group_size() + item_index(); }
HYDRO_FN int64 global_size() { return (int64)group_count() * group_size(); }

// Between boxes of the source array and `packed`, in which box follows box, field field, and row row.
HYDRO_FN void move_boxes(const Job* job, const Buffers* buffers, bool packs) {
  HYDRO_GLOBAL scalar* packed = buffers->packed;
  for (int b = 0; b < job->count; ++b) {
    const Tile box = job->boxes[b];
    const int64 cells = (int64)box.nx * box.ny;
    for (int64 cell = global_index(); cell < cells; cell += global_size()) {
      const int i = box.x + (int)(cell % box.nx);
      const int j = box.y + (int)(cell / box.nx);
      for (int field = 0; field < 4; ++field) {
        HYDRO_GLOBAL scalar* stored = buffers->source[field] + address(job, field, i, j);
        if (packs) {
          packed[field * cells + cell] = *stored;
        } else {
          *stored = packed[field * cells + cell];
        }
      }
    }
    packed += 4 * cells;
  }
}

HYDRO_FN void pack(const Job* job, const Buffers* buffers, HYDRO_LOCAL scalar* trade) {
  (void)trade;
  move_boxes(job, buffers, true);
}

HYDRO_FN void unpack(const Job* job, const Buffers* buffers, HYDRO_LOCAL scalar* trade) {
  (void)trade;
  move_boxes(job, buffers, false);
}

// Solves Riemann problems for the host to check the rounding. `packed` holds eight rows of `count` values,
// the left and the right states, and the fluxes replace the left ones.
HYDRO_FN void probe(const Job* job, const Buffers* buffers, HYDRO_LOCAL scalar* trade) {
  (void)trade;
  const int64 row = job->count;
  for (int64 i = global_index() * HYDRO_LANES; i < row; i += global_size() * HYDRO_LANES) {
    HYDRO_GLOBAL scalar* l = buffers->packed + i;
    HYDRO_GLOBAL scalar* r = l + 4 * row;
    const Primitive left = {HYDRO_LOAD(l), HYDRO_LOAD(l + row), HYDRO_LOAD(l + 2 * row),
                            HYDRO_LOAD(l + 3 * row)};
    const Primitive right = {HYDRO_LOAD(r), HYDRO_LOAD(r + row), HYDRO_LOAD(r + 2 * row),
                             HYDRO_LOAD(r + 3 * row)};
    const Conserved result = riemann_flux(left, right, &job->method);
    HYDRO_STORE(result.density, l);
    HYDRO_STORE(result.momentum_u, l + row);
    HYDRO_STORE(result.momentum_v, l + 2 * row);
    HYDRO_STORE(result.energy, l + 3 * row);
  }
}

// For the memory's ceiling: each work-group copies whole rows from the source array to the target.
HYDRO_FN void copy_rows(const Job* job, const Buffers* buffers, HYDRO_LOCAL scalar* trade) {
  (void)trade;
  const int j = group_index();
  // A CPU runs a group's items one after the other, so there each takes a run of its own.
  const int span = group_size() * HYDRO_LANES;
  const int turns = (job->along_x.cells + span - 1) / span;
  for (int turn = 0; turn < turns; ++turn) {
    const int i = HYDRO_LANES > 1 ? (item_index() * turns + turn) * HYDRO_LANES : turn * span + item_index();
    if (i >= job->along_x.cells) break;
    store_whole(job, buffers, i, j, load_stored(job, buffers, i, j));
  }
}

// For the arithmetic ceiling: independent chains of fused multiply-adds, in double whatever `real` is.
HYDRO_FN void burn(const Job* job, const Buffers* buffers, HYDRO_LOCAL scalar* trade) {
  (void)trade;
  const doubles factor = (doubles)job->method.inverse_gamma;
  doubles chains[burn_chains];
  for (int k = 0; k < burn_chains; ++k) chains[k] = lane_numbers() + (doubles)(item_index() + k);
  for (int round = 0; round < burn_rounds; ++round) {
    HYDRO_UNROLL
    for (int k = 0; k < burn_chains; ++k) chains[k] = fma(chains[k], factor, factor);
  }
  for (int k = 1; k < burn_chains; ++k) chains[0] += chains[k];
  // Never true, but the compiler cannot know that.
  if (any_lane(chains[0] < (doubles)0)) buffers->speeds[0] = 0;
}

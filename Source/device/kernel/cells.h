// A work-item's access to device memory. It holds HYDRO_LANES neighbouring columns.

// In the order of `device::Buffers`.
typedef struct {
  HYDRO_GLOBAL scalar* source[4];
  HYDRO_GLOBAL scalar* target[4];
  HYDRO_GLOBAL Clock* clock;
  HYDRO_GLOBAL const Tile* tiles;
  HYDRO_GLOBAL scalar* speeds;
  HYDRO_GLOBAL scalar* packed;
} Buffers;

HYDRO_FN int64 address(const Job* job, int field, int i, int j) {
  return job->origin + field * job->field_stride + j * job->pitch + i;
}

// Four vectors, from column `i` of row `j` on. The column must be stored as it is.
HYDRO_FN Conserved load_stored(const Job* job, const Buffers* buffers, int i, int j) {
  const Conserved cells = {HYDRO_LOAD(buffers->source[0] + address(job, 0, i, j)),
                           HYDRO_LOAD(buffers->source[1] + address(job, 1, i, j)),
                           HYDRO_LOAD(buffers->source[2] + address(job, 2, i, j)),
                           HYDRO_LOAD(buffers->source[3] + address(job, 3, i, j))};
  return cells;
}

// The same for any column, with the ghost rule along x.
HYDRO_FN Conserved load_row(const Job* job, const Buffers* buffers, int i, int j) {
  if (HYDRO_LANES > 1 && i >= 0 && i + HYDRO_LANES <= job->along_x.cells)
    return load_stored(job, buffers, i, j);
  scalar values[4][HYDRO_LANES];
  HYDRO_NO_UNROLL
  for (int lane = 0; lane < HYDRO_LANES; ++lane) {
    const int column = stored_index(job->along_x, i + lane);
    values[0][lane] = buffers->source[0][address(job, 0, column, j)];
    values[1][lane] = buffers->source[1][address(job, 1, column, j)];
    values[2][lane] = buffers->source[2][address(job, 2, column, j)];
    values[3][lane] = buffers->source[3][address(job, 3, column, j)];
    if (is_mirrored(job->along_x, i + lane)) values[1][lane] = -values[1][lane];
  }
  const Conserved cells = {HYDRO_LOAD(values[0]), HYDRO_LOAD(values[1]), HYDRO_LOAD(values[2]),
                           HYDRO_LOAD(values[3])};
  return cells;
}

HYDRO_FN Conserved load_cells(const Job* job, const Buffers* buffers, int i, int j) {
  Conserved cells = load_row(job, buffers, i, stored_index(job->along_y, j));
  if (is_mirrored(job->along_y, j)) cells.momentum_v = -cells.momentum_v;
  return cells;
}

// Having read row `j`, asks for the rows that are read and written next. A CPU does not foresee a jump of a
// whole row; a GPU has other warps to run meanwhile.
#ifdef HYDRO_PREFETCH
HYDRO_FN void prefetch_cells(const Job* job, const Buffers* buffers, int i, int j) {
  HYDRO_UNROLL
  for (int field = 0; field < 4; ++field) {
    for (int lane = 0; lane < HYDRO_LANES; lane += 64 / (int)sizeof(scalar)) {
      HYDRO_PREFETCH(buffers->source[field] + address(job, field, i + lane, j + 1));
      HYDRO_PREFETCH(buffers->target[field] + address(job, field, i + lane, j - 1));
    }
  }
}
#else
#define prefetch_cells(job, buffers, i, j)
#endif

// The outermost columns of a work-group only feed their neighbours.
HYDRO_FN bool owns(Tile tile, int i) { return i >= tile.x && i < tile.x + tile.nx; }

HYDRO_FN void store_whole(const Job* job, const Buffers* buffers, int i, int j, Conserved cells) {
  HYDRO_STORE(cells.density, buffers->target[0] + address(job, 0, i, j));
  HYDRO_STORE(cells.momentum_u, buffers->target[1] + address(job, 1, i, j));
  HYDRO_STORE(cells.momentum_v, buffers->target[2] + address(job, 2, i, j));
  HYDRO_STORE(cells.energy, buffers->target[3] + address(job, 3, i, j));
}

HYDRO_FN void store_cells(const Job* job, const Buffers* buffers, Tile tile, int i, int j, Conserved cells) {
  if (owns(tile, i) && owns(tile, i + HYDRO_LANES - 1)) {
    store_whole(job, buffers, i, j, cells);
  } else if (HYDRO_LANES > 1) {
    scalar values[4][HYDRO_LANES];
    HYDRO_STORE(cells.density, values[0]);
    HYDRO_STORE(cells.momentum_u, values[1]);
    HYDRO_STORE(cells.momentum_v, values[2]);
    HYDRO_STORE(cells.energy, values[3]);
    HYDRO_NO_UNROLL
    for (int lane = 0; lane < HYDRO_LANES; ++lane) {
      if (!owns(tile, i + lane)) continue;
      buffers->target[0][address(job, 0, i + lane, j)] = values[0][lane];
      buffers->target[1][address(job, 1, i + lane, j)] = values[1][lane];
      buffers->target[2][address(job, 2, i + lane, j)] = values[2][lane];
      buffers->target[3][address(job, 3, i + lane, j)] = values[3][lane];
    }
  }
}

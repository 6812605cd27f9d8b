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

// The values from column `i` on of stored row `j`, with the ghost rule along x.
HYDRO_FN real load_field(const Job* job, const Buffers* buffers, int field, int i, int j) {
  HYDRO_GLOBAL const scalar* row = buffers->source[field] + address(job, field, 0, j);
  if (HYDRO_LANES > 1 && i >= 0 && i + HYDRO_LANES <= job->along_x.cells) return HYDRO_LOAD(row + i);
  scalar values[HYDRO_LANES];
  for (int lane = 0; lane < HYDRO_LANES; ++lane) {
    const scalar value = row[stored_index(job->along_x, i + lane)];
    values[lane] = field == 1 && momentum_sign(job->along_x, i + lane) < 0 ? -value : value;
  }
  return HYDRO_LOAD(values);
}

HYDRO_FN Conserved load_cells(const Job* job, const Buffers* buffers, int i, int j) {
  const int row = stored_index(job->along_y, j);
  const real momentum_y = load_field(job, buffers, 2, i, row);
  const Conserved cells = {load_field(job, buffers, 0, i, row), load_field(job, buffers, 1, i, row),
                           momentum_sign(job->along_y, j) < 0 ? -momentum_y : momentum_y,
                           load_field(job, buffers, 3, i, row)};
  return cells;
}

// The outermost columns of a work-group only feed their neighbours.
HYDRO_FN bool owns(Tile tile, int i) { return i >= tile.x && i < tile.x + tile.nx; }

HYDRO_FN void store_field(const Job* job, const Buffers* buffers, Tile tile, int field, int i, int j,
                          real x) {
  HYDRO_GLOBAL scalar* row = buffers->target[field] + address(job, field, 0, j);
  if (owns(tile, i) && owns(tile, i + HYDRO_LANES - 1)) {
    HYDRO_STORE(x, row + i);
  } else if (HYDRO_LANES > 1) {
    scalar values[HYDRO_LANES];
    HYDRO_STORE(x, values);
    for (int lane = 0; lane < HYDRO_LANES; ++lane) {
      if (owns(tile, i + lane)) row[i + lane] = values[lane];
    }
  }
}

HYDRO_FN void store_cells(const Job* job, const Buffers* buffers, Tile tile, int i, int j, Conserved cells) {
  store_field(job, buffers, tile, 0, i, j, cells.density);
  store_field(job, buffers, tile, 1, i, j, cells.momentum_u);
  store_field(job, buffers, tile, 2, i, j, cells.momentum_v);
  store_field(job, buffers, tile, 3, i, j, cells.energy);
}

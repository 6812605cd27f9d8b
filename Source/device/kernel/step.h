// The step kernels. A work-group takes a tile, and each work-item marches along y through its own columns
// with the y sweep's history in registers. The x sweep trades with the neighbouring items through local
// memory.

// Where this item's value for `slot` lies in local memory, or with a `side` of -1 or 1 its neighbour's.
HYDRO_FN int trade_index(int slot, int side) {
  const int column = (item_index() + 1) * HYDRO_LANES + side;
  return HYDRO_LANES == 1 ? column * trade_slots + slot : slot * (group_size() + 2) * HYDRO_LANES + column;
}

// The two outermost columns become their own neighbours, so that the results there, which are thrown away,
// come from a real gas and cost no extra Newton steps.
HYDRO_FN void offer(HYDRO_LOCAL scalar* trade, int slot, real a, real b, real c, real d) {
  const int outward = item_index() == 0 ? -1 : item_index() == group_size() - 1 ? 1 : 0;
  if (outward != 0) {
    HYDRO_STORE(a, trade + trade_index(slot, outward));
    HYDRO_STORE(b, trade + trade_index(slot + 1, outward));
    HYDRO_STORE(c, trade + trade_index(slot + 2, outward));
    HYDRO_STORE(d, trade + trade_index(slot + 3, outward));
  }
  HYDRO_STORE(a, trade + trade_index(slot, 0));
  HYDRO_STORE(b, trade + trade_index(slot + 1, 0));
  HYDRO_STORE(c, trade + trade_index(slot + 2, 0));
  HYDRO_STORE(d, trade + trade_index(slot + 3, 0));
  group_barrier();
}

HYDRO_FN Primitive take(HYDRO_LOCAL const scalar* trade, int slot, int side) {
  const Primitive values = {
      HYDRO_LOAD(trade + trade_index(slot, side)), HYDRO_LOAD(trade + trade_index(slot + 1, side)),
      HYDRO_LOAD(trade + trade_index(slot + 2, side)), HYDRO_LOAD(trade + trade_index(slot + 3, side))};
  return values;
}

// Each of the three trades has slots of its own, so no barrier is needed before one is written again.
HYDRO_FN Conserved sweep_x(Conserved cell, real ratio, const Method* method, HYDRO_LOCAL scalar* trade) {
  const real volume = specific_volume(cell, method);
  const Primitive q = primitive(cell, volume, method);
  offer(trade, 0, q.density, q.u, q.v, q.pressure);
  const FaceStates faces = trace(take(trade, 0, -1), q, take(trade, 0, 1), volume, ratio, method);
  offer(trade, 4, faces.high.density, faces.high.u, faces.high.v, faces.high.pressure);
  const Conserved low = riemann_flux(take(trade, 4, -1), faces.low, method);
  offer(trade, 8, low.density, low.momentum_u, low.momentum_v, low.energy);
  const Primitive next = take(trade, 8, 1);
  const Conserved high = {next.density, next.u, next.v, next.pressure};
  return updated(cell, low, high, ratio);
}

// What the y sweep remembers of the last two rows.
typedef struct {
  Conserved last_cell;
  Conserved older_cell;
  Primitive older;
  real last_volume;
  Primitive older_high_face;
  Conserved older_low_flux;
} History;

HYDRO_FN History empty_history() {
  const real zero = splat(0);
  const Conserved cell = {zero, zero, zero, zero};
  const Primitive q = {zero, zero, zero, zero};
  const History history = {cell, cell, q, splat(1), q, cell};
  return history;
}

// Takes in row number `seen`, and from the fifth on gives out the row two before it, swept.
HYDRO_FN Conserved sweep_y(History* history, int seen, Conserved row, real ratio, const Method* method) {
  const Conserved cell = turned(row);
  const real volume = specific_volume(cell, method);
  const Primitive q = primitive(cell, volume, method);
  // Nine operations again, to spare the eight registers that would hold it through the x sweep.
  const Primitive last = primitive(history->last_cell, history->last_volume, method);
  Conserved swept = history->older_cell;
  if (seen >= 2) {
    const FaceStates faces = trace(history->older, last, q, history->last_volume, ratio, method);
    if (seen >= 3) {
      const Conserved high = riemann_flux(history->older_high_face, faces.low, method);
      swept = updated(swept, history->older_low_flux, high, ratio);
      history->older_low_flux = high;
    }
    history->older_high_face = faces.high;
  }
  history->older_cell = history->last_cell;
  history->last_cell = cell;
  history->older = last;
  history->last_volume = volume;
  return turned(swept);
}

// The largest `value` in the work-group. Only its first item gets the answer.
HYDRO_FN scalar group_max(scalar value, HYDRO_LOCAL scalar* trade) {
  group_barrier();
  trade[item_index()] = value;
  for (int count = group_size(); count > 1; count = (count + 1) / 2) {
    group_barrier();
    const int other = item_index() + (count + 1) / 2;
    if (other < count && trade[other] > trade[item_index()]) trade[item_index()] = trade[other];
  }
  return trade[item_index()];
}

// A step that is queued past a stop gets a tile without rows. An early return would put the barriers under
// a condition, which CPU runtimes handle badly.
HYDRO_FN int rows_to_read(Tile tile, Clock clock) { return is_running(clock) ? tile.ny + 4 : 0; }

HYDRO_FN void step_even(const Job* job, const Buffers* buffers, HYDRO_LOCAL scalar* trade) {
  const Tile tile = buffers->tiles[job->first + group_index()];
  const int rows = rows_to_read(tile, *buffers->clock);
  const real ratio = splat(mesh_ratio(*buffers->clock, job->method));
  const int i = tile.x - 2 + item_index() * HYDRO_LANES;
  History history = empty_history();
  for (int seen = 0; seen < rows; ++seen) {
    const Conserved row = sweep_x(load_cells(job, buffers, i, tile.y - 2 + seen), ratio, &job->method, trade);
    prefetch_cells(job, buffers, i, tile.y - 2 + seen);
    const Conserved swept = sweep_y(&history, seen, row, ratio, &job->method);
    if (seen >= 4) store_cells(job, buffers, tile, i, tile.y - 4 + seen, swept);
  }
}

HYDRO_FN void step_odd(const Job* job, const Buffers* buffers, HYDRO_LOCAL scalar* trade) {
  const Tile tile = buffers->tiles[job->first + group_index()];
  const int rows = rows_to_read(tile, *buffers->clock);
  const real ratio = splat(mesh_ratio(*buffers->clock, job->method));
  const int i = tile.x - 2 + item_index() * HYDRO_LANES;
  History history = empty_history();
  for (int seen = 0; seen < 4 && seen < rows; ++seen) {
    sweep_y(&history, seen, load_cells(job, buffers, i, tile.y - 2 + seen), ratio, &job->method);
  }
  real fastest = splat(0);
  for (int seen = 4; seen < rows; ++seen) {
    const Conserved row =
        sweep_y(&history, 4, load_cells(job, buffers, i, tile.y - 2 + seen), ratio, &job->method);
    prefetch_cells(job, buffers, i, tile.y - 2 + seen);
    const Conserved swept = sweep_x(row, ratio, &job->method, trade);
    store_cells(job, buffers, tile, i, tile.y - 4 + seen, swept);
    fastest = greater(fastest, signal_speed(swept, &job->method));
  }
  scalar speeds[HYDRO_LANES];
  HYDRO_STORE(fastest, speeds);
  scalar own = 0;
  for (int lane = 0; lane < HYDRO_LANES; ++lane) {
    if (owns(tile, i + lane) && speeds[lane] > own) own = speeds[lane];
  }
  const scalar largest = group_max(own, trade);
  if (item_index() == 0) buffers->speeds[job->first + group_index()] = largest;
}

// One work-group, after each step. After an even step `count` is 0, since that measures no speeds.
HYDRO_FN void advance_clock(const Job* job, const Buffers* buffers, HYDRO_LOCAL scalar* trade) {
  scalar own = 0;
  for (int tile = item_index(); tile < job->count; tile += group_size()) {
    if (buffers->speeds[tile] > own) own = buffers->speeds[tile];
  }
  const scalar largest = group_max(own, trade);
  if (item_index() == 0 && is_running(*buffers->clock)) {
    *buffers->clock = advanced(*buffers->clock, largest, job->method);
  }
}

// Steps one tile: marches along y through a strip, with the last few rows in cache. Both sweeps vectorise
// along x. Included once for each instruction set, by kernel.cpp.

constexpr int row_capacity = static_cast<int>(max_tile_bytes / sizeof(scalar)) + 3 * 64 / sizeof(scalar);

struct alignas(64) Line {
  scalar values[row_capacity];

  HWY_INLINE real get(int i) const { return hn::LoadU(Lanes(), values + i); }
  HWY_INLINE void set(int i, real x) { hn::Store(x, Lanes(), values + i); }
};

template <class State>
struct Row {
  Line field[field_count];

  HWY_INLINE State get(int i) const {
    return {field[0].get(i), field[1].get(i), field[2].get(i), field[3].get(i)};
  }
  HWY_INLINE void set(int i, State state) {
    const auto [a, b, c, d] = state;
    field[0].set(i, a);
    field[1].set(i, b);
    field[2].set(i, c);
    field[3].set(i, d);
  }
};

struct PrimitiveRow {
  Row<Primitive> state;
  Line volume;
};

struct Scratch {
  Row<Conserved> cells[3];
  PrimitiveRow primitives[2];
  Row<Primitive> high[2];
  Row<Conserved> fluxes;

  Row<Conserved> line;
  PrimitiveRow line_primitives;
  Row<Primitive> low;
  Row<Primitive> line_high;
  Row<Conserved> line_fluxes;
  Line pressure;
  Line velocity;
  mask unsettled[row_capacity / lanes];
  int pending[row_capacity / lanes];
};

struct Prefetcher {
  const scalar* row;
  std::int64_t stride;
  HWY_INLINE void operator()(int i) const {
    for (int f = 0; f < 4; ++f) __builtin_prefetch(row + f * stride + i, 0, PFL);
  }
};

template <int shift, class Sink>
HWY_INLINE void solve(Scratch& s, const Row<Primitive>& lefts, int count, const Method* method,
                      Prefetcher prefetch, Sink sink) {
  const Row<Primitive>& rights = s.low;
  int pending = 0;
  const auto guess = [&](int i) HYDRO_LAMBDA {
    s.pressure.set(i, acoustic_pressure(lefts.get(i), rights.get(i + shift), method));
  };
  const auto first = [&](int i) HYDRO_LAMBDA {
    Iterate iterate = newton_step(lefts.get(i), rights.get(i + shift), s.pressure.get(i), method);
    s.pressure.set(i, iterate.pressure);
    s.unsettled[static_cast<unsigned>(i) / lanes] = iterate.unsettled;
    s.pending[pending] = i;
    pending += any_lane(iterate.unsettled);
    if (shift) prefetch(i);
  };
#if SKEW
  const int lead = SKEW * lanes;
  int n = 0;
  for (; n < count && n < lead; n += lanes) guess(n);
  for (; n < count; n += lanes) {
    guess(n);
    first(n - lead);
  }
  for (n = std::max(0, n - lead); n < count; n += lanes) first(n);
#else
  for (int i = 0; i < count; i += lanes) guess(i);
  for (int i = 0; i < count; i += lanes) first(i);
#endif
  const int last = (count - 1) / lanes;
  if (pending > 0 && s.pending[pending - 1] == last * lanes) {
    s.unsettled[last] = both(s.unsettled[last], hn::FirstN(Lanes(), count - last * lanes));
    pending -= !any_lane(s.unsettled[last]);
  }
  for (int step = 1; step < method->newton_steps && pending > 0; ++step) {
    const int total = std::exchange(pending, 0);
    for (int k = 0; k < total; ++k) {
      const int i = s.pending[k];
      mask& unsettled = s.unsettled[static_cast<unsigned>(i) / lanes];
      const Iterate iterate =
          newton_again(lefts.get(i), rights.get(i + shift), {s.pressure.get(i), unsettled}, method);
      s.pressure.set(i, iterate.pressure);
      unsettled = iterate.unsettled;
      s.pending[pending] = i;
      pending += any_lane(iterate.unsettled);
    }
  }
#if SPLITV
  for (int i = 0; i < count; i += lanes) {
    s.velocity.set(i, star_velocity(lefts.get(i), rights.get(i + shift), s.pressure.get(i), method));
  }
#endif
  for (int i = 0; i < count; i += lanes) {
    const Primitive left = lefts.get(i), right = rights.get(i + shift);
    const real pressure = s.pressure.get(i);
#if SPLITV
    const real velocity = s.velocity.get(i);
#else
    const real velocity = star_velocity(left, right, pressure, method);
#endif
    sink(i, flux(sample(left, right, pressure, velocity, method), method));
  }
}

HWY_INLINE void to_primitives(const Row<Conserved>& cells, PrimitiveRow& out, int count,
                              const Method* method) {
  for (int i = 0; i < count; i += lanes) {
    const Conserved cell = cells.get(i);
    const real volume = specific_volume(cell, method);
    out.state.set(i, primitive(cell, volume, method));
    out.volume.set(i, volume);
  }
}

template <bool even, bool minmod>
HWY_NOINLINE double march(const Step& step, const Box& tile, Scratch& s) {
  Method local = step.method;
  if (minmod) local.scheme = scheme_muscl;
  if (minmod) local.slope_limit = 1;
  const Method* method = &local;
  const real ratio = splat(step.mesh_ratio);
  const int width = static_cast<int>(tile.nx), x0 = static_cast<int>(tile.x), y0 = static_cast<int>(tile.y);
  const int y1 = y0 + static_cast<int>(tile.ny);
  const Axis along_x = step.block.along_x, along_y = step.block.along_y;
  const std::int64_t pitch = step.storage.pitch, stride = step.storage.field_stride;
  const scalar* source = static_cast<const scalar*>(step.source);
  scalar* target = static_cast<scalar*>(step.target) + x0;
  const bool bypass = step.bypass_cache;
  real fastest = splat(0);
  const int wide = width + 4;
  const int ycount = even ? width : wide;

  const auto store = [&](int j, int i, Conserved cell) HYDRO_LAMBDA {
    scalar* out = target + j * pitch + i;
    if (bypass) {
      hn::Stream(cell.density, Lanes(), out);
      hn::Stream(cell.momentum_u, Lanes(), out + stride);
      hn::Stream(cell.momentum_v, Lanes(), out + 2 * stride);
      hn::Stream(cell.energy, Lanes(), out + 3 * stride);
    } else {
      hn::Store(cell.density, Lanes(), out);
      hn::Store(cell.momentum_u, Lanes(), out + stride);
      hn::Store(cell.momentum_v, Lanes(), out + 2 * stride);
      hn::Store(cell.energy, Lanes(), out + 3 * stride);
    }
  };
  const auto load = [&](int j, Row<Conserved>& row) HYDRO_LAMBDA {
    const scalar* in = source + stored_index(along_y, j) * pitch;
    const scalar sign = static_cast<scalar>(momentum_sign(along_y, j));
    const auto get = [&](int f, int i)
                         HYDRO_LAMBDA { return hn::LoadU(Lanes(), in + f * stride + x0 - 2 + i); };
    for (int i = 0; i < wide; i += lanes) {
      const Conserved cell = {get(0, i), get(1, i), get(2, i) * splat(sign), get(3, i)};
      row.set(i, even ? cell : turned(cell));
    }
    const auto patch = [&](int x, bool fill) HYDRO_LAMBDA {
      const scalar* from = in + stored_index(along_x, x);
      const scalar v[4] = {from[0], from[stride] * static_cast<scalar>(momentum_sign(along_x, x)),
                           from[2 * stride] * sign, from[3 * stride]};
      const int order[4] = {0, even ? 1 : 2, even ? 2 : 1, 3};
      for (int f = 0; f < 4; ++f) {
        scalar* to = row.field[order[f]].values + x - x0 + 2;
        if (fill)
          hn::StoreU(splat(v[f]), Lanes(), to);
        else
          *to = v[f];
      }
    };
    for (int x = x0 - 2; x < 0; ++x) patch(x, false);
    for (int x = along_x.cells; x < x0 + width + 2; ++x) patch(x, true);
  };
  const auto sweep_x = [&](int j, auto sink) HYDRO_LAMBDA {
    to_primitives(s.line, s.line_primitives, wide, method);
    const Row<Primitive>& q = s.line_primitives.state;
    for (int i = 0; i < width + 2; i += lanes) {
      const FaceStates faces =
          trace(q.get(i), q.get(i + 1), q.get(i + 2), s.line_primitives.volume.get(i + 1), ratio, method);
      s.low.set(i, faces.low);
      s.line_high.set(i, faces.high);
    }
    Prefetcher prefetch{source + stored_index(along_y, j + PFD) * pitch + x0 - 2, stride};
    solve<1>(s, s.line_high, width + 1, method, prefetch,
             [&](int i, Conserved f) HYDRO_LAMBDA { s.line_fluxes.set(i, f); });
    prefetch(width + 3);
    for (int i = 0; i < width; i += lanes) {
      sink(i, updated(s.line.get(i + 2), s.line_fluxes.get(i), s.line_fluxes.get(i + 1), ratio));
    }
  };

  for (int j = y0 - 2; j < y1 + 2; ++j) {
    const int k = j - y0 + 2;
    Row<Conserved>& cells = s.cells[k % 3];
    if (even) {
      load(j, s.line);
      sweep_x(j, [&](int i, Conserved cell) HYDRO_LAMBDA { cells.set(i, turned(cell)); });
    } else {
      load(j, cells);
    }
    PrimitiveRow& oldest = s.primitives[k % 2];
    const PrimitiveRow& middle = s.primitives[(k + 1) % 2];
    if (k < 2) {
      to_primitives(cells, oldest, ycount, method);
      continue;
    }
    Row<Primitive>& high = s.high[k % 2];
    for (int i = 0; i < ycount; i += lanes) {
      const Conserved cell = cells.get(i);
      const real volume = specific_volume(cell, method);
      const Primitive q = primitive(cell, volume, method);
      const FaceStates faces =
          trace(oldest.state.get(i), middle.state.get(i), q, middle.volume.get(i), ratio, method);
      oldest.state.set(i, q);
      oldest.volume.set(i, volume);
      s.low.set(i, faces.low);
      high.set(i, faces.high);
    }
    if (k < 3) continue;
    if (k == 3) {
      solve<0>(s, s.high[(k + 1) % 2], ycount, method, {},
               [&](int i, Conserved f) HYDRO_LAMBDA { s.fluxes.set(i, f); });
      continue;
    }
    const Row<Conserved>& old = s.cells[(k + 1) % 3];
    solve<0>(s, s.high[(k + 1) % 2], ycount, method, {}, [&](int i, Conserved f) HYDRO_LAMBDA {
      const Conserved cell = turned(updated(old.get(i), s.fluxes.get(i), f, ratio));
      s.fluxes.set(i, f);
      if (even)
        store(j - 2, i, cell);
      else
        s.line.set(i, cell);
    });
    if (!even) {
      sweep_x(j, [&](int i, Conserved cell) HYDRO_LAMBDA {
        store(j - 2, i, cell);
        fastest = greater(fastest, hn::IfThenElseZero(hn::FirstN(Lanes(), std::min(width - i, lanes)),
                                                      signal_speed(cell, method)));
      });
    }
  }
  hwy::FlushStream();
  return hn::GetLane(hn::MaxOfLanes(Lanes(), fastest));
}

double step_tile(const Step& step, const Box& tile) {
  static thread_local const auto scratch = std::make_unique<Scratch>();
  Scratch& s = *scratch;
  if (step.method.scheme == scheme_muscl && step.method.slope_limit == 1)
    return step.even ? march<true, true>(step, tile, s) : march<false, true>(step, tile, s);
  return step.even ? march<true, false>(step, tile, s) : march<false, false>(step, tile, s);
}

double burn(std::int64_t rounds) {
  constexpr int chains = 12;
  real values[chains];
  for (int i = 0; i < chains; ++i) values[i] = splat(static_cast<double>(rounds + i));
  for (std::int64_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
    for (real& value : values) value = mul_add(value, splat(0.5), splat(1));
  }
  real sum = splat(0);
  for (const real value : values) sum = sum + value;
  return hn::GetLane(sum) > 0 ? 2.0 * chains * lanes * static_cast<double>(rounds) : 0;
}

void stream(void* target, const void* source, std::int64_t bytes) {
  for (std::int64_t i = 0; i * std::int64_t{sizeof(scalar)} < bytes; i += lanes) {
    hn::Stream(hn::Load(Lanes(), static_cast<const scalar*>(source) + i), Lanes(),
               static_cast<scalar*>(target) + i);
  }
}

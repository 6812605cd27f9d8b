// The stages of a sweep, each a short loop over a row. Taken whole, a cell is a chain of several hundred
// cycles, too long for the processor to overlap with the next. `shift` is 1 along x, where a neighbour is in
// the same row, and 0 along y. Each stage copies the method, so that no store can seem to change it.

HWY_INLINE void primitive_row(const Cells cells, PrimitiveRow& out, int count, const Method& shared) {
  const Method method = shared;
  for (int i = 0; i < count; i += lanes) {
    const Conserved cell = cells.get(i);
    const real volume = specific_volume(cell, &method);
    out.state.set(i, primitive(cell, volume, &method));
    out.volume.set(i, volume);
  }
}

template <int shift>
HWY_NOINLINE void trace_row(const PrimitiveRow& before, const PrimitiveRow& here, const PrimitiveRow& after,
                            Row<Primitive>& low, Row<Primitive>& high, int count, const Step& step) {
  const Method method = step.method;
  const real ratio = splat(step.mesh_ratio);
  for (int i = 0; i < count; i += lanes) {
    const FaceStates faces =
        trace(before.state.get(i), here.state.get(i + shift), after.state.get(i + 2 * shift),
              here.volume.get(i + shift), ratio, &method);
    low.set(i, faces.low);
    high.set(i, faces.high);
  }
}

// With `measure`, returns the largest signal speed in each lane.
template <int shift, bool bypass_cache = false, bool measure = false>
HWY_INLINE real update_row(const Cells cells, const Row<Conserved>& low, const Row<Conserved>& high,
                           const Cells out, int count, const Step& step) {
  const Method method = step.method;
  const real ratio = splat(step.mesh_ratio);
  real fastest = splat(0);
  for (int i = 0; i < count; i += lanes) {
    const Conserved cell = updated(cells.get(i), low.get(i), high.get(i + shift), ratio);
    out.set<bypass_cache>(i, cell);
    if (measure) {
      real speed = signal_speed(cell, &method);
      if (rarely(i + lanes > count)) speed = hn::IfThenElseZero(hn::FirstN(Lanes(), count - i), speed);
      fastest = greater(fastest, speed);
    }
  }
  return fastest;
}

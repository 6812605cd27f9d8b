// The Riemann problems of one row, in stages like those of stages.h.

class FaceSolver {
 public:
  // GCC would not compile an implicit constructor for this instruction set, as the masks on Arm need.
  HWY_NOINLINE FaceSolver() : unsettled_() {}

  // Face i lies between lefts[i] and rights[i + shift], and `take(i, flux)` gets its flux. The longest loop
  // has time to spare for memory, so it prefetches the two lines in `wanted`.
  template <int shift, class Take>
  HWY_INLINE void solve(const Row<Primitive>& lefts, const Row<Primitive>& rights, int count,
                        const Method& shared, const std::array<const scalar*, 2> wanted, Take take) {
    const Method local = shared;
    const Method* method = &local;
    int pending = 0;
    const auto guess = [&](int i) HYDRO_LAMBDA {
      pressure_.set(i, acoustic_pressure(lefts.get(i), rights.get(i + shift), method));
    };
    const auto first_step = [&](int i) HYDRO_LAMBDA {
      pending = keep(i, newton_step(lefts.get(i), rights.get(i + shift), pressure_.get(i), method), pending);
      for (const scalar* line : wanted) hwy::Prefetch(line + i);
    };
    // The guess needs the divider and the step the multipliers, so they share a loop, some vectors apart.
    const int end = static_cast<int>(round_up(count, lanes));
    const int lead = std::min(4 * lanes, end);
    for (int i = 0; i < lead; i += lanes) guess(i);
    for (int i = lead; i < end; i += lanes) {
      guess(i);
      first_step(i - lead);
    }
    for (int i = end - lead; i < end; i += lanes) first_step(i);
    if (pending > 0) settle(lefts, rights, shift, count, pending, shared);

    for (const scalar* line : wanted) hwy::Prefetch(line + count + ghost_depth);

    for (int i = 0; i < count; i += lanes) {
      velocity_.set(i, star_velocity(lefts.get(i), rights.get(i + shift), iterate(i), method));
    }
    for (int i = 0; i < count; i += lanes) {
      const Primitive face =
          sample(lefts.get(i), rights.get(i + shift), pressure_.get(i), velocity_.get(i), method);
      take(i, flux(face, method));
    }
  }

 private:
  HWY_INLINE mask& unsettled(int i) { return unsettled_[static_cast<unsigned>(i) / lanes]; }

  HWY_INLINE Iterate iterate(int i) {
    return {pressure_.get(i), inverse_left_.get(i), inverse_right_.get(i), unsettled(i)};
  }

  // Stores an iterate, and lists it if it needs more steps. A branch here would often be mispredicted.
  HWY_INLINE int keep(int i, const Iterate& next, int pending) {
    pressure_.set(i, next.pressure);
    inverse_left_.set(i, next.inverse_left);
    inverse_right_.set(i, next.inverse_right);
    unsettled(i) = next.unsettled;
    pending_[pending] = i;
    return pending + (any_lane(next.unsettled) ? 1 : 0);
  }

  HWY_NOINLINE void settle(const Row<Primitive>& lefts, const Row<Primitive>& rights, int shift, int count,
                           int pending, const Method& shared) {
    const Method method = shared;
    // Lanes past the last face hold leftovers.
    if (const int last = pending_[pending - 1]; last + lanes > count) {
      unsettled(last) = both(unsettled(last), hn::FirstN(Lanes(), count - last));
      if (!any_lane(unsettled(last))) --pending;
    }
    for (int step = 1; step < method.newton_steps && pending > 0; ++step) {
      const int listed = std::exchange(pending, 0);
      for (int k = 0; k < listed; ++k) {
        const int i = pending_[k];
        pending = keep(i, newton_again(lefts.get(i), rights.get(i + shift), iterate(i), &method), pending);
      }
    }
    for (int k = 0; k < pending; ++k) {
      const int i = pending_[k];
      keep(i, cut_short(lefts.get(i), rights.get(i + shift), iterate(i), &method), k);
    }
  }

  Line pressure_;
  Line velocity_;
  Line inverse_left_;
  Line inverse_right_;
  mask unsettled_[row_capacity / lanes];
  int pending_[row_capacity / lanes];
};

// The two ceilings of the roofline.

double burn(std::int64_t rounds) {
  // Enough independent chains to fill two pipelines, and few enough for sixteen registers.
  constexpr int chains = 12;
  real values[chains];
  for (int i = 0; i < chains; ++i) values[i] = splat(static_cast<double>(rounds + i));
  for (std::int64_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
    for (real& value : values) value = mul_add(value, splat(0.5), splat(1));
  }
  real sum = splat(0);
  for (const real value : values) sum = sum + value;
  // Always true, but the compiler must do the work to know.
  return hn::GetLane(sum) > 0 ? 2.0 * chains * lanes * static_cast<double>(rounds) : 0;
}

void stream(void* target, const void* source, std::int64_t bytes) {
  for (std::int64_t i = 0; i * std::int64_t{sizeof(scalar)} < bytes; i += lanes) {
    hn::Stream(hn::Load(Lanes(), static_cast<const scalar*>(source) + i), Lanes(),
               static_cast<scalar*>(target) + i);
  }
}

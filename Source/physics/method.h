// The plain numbers that a step needs. Like every file of this folder it has no include guard and includes
// nothing, because it is compiled many times over: see "The dialect" in docs/architecture.md.

enum { scheme_muscl, scheme_plmde, scheme_collela };

// Always in double. Whatever can be derived from the deck is derived once, on the host.
typedef struct {
  double gamma;
  double gamma_minus_one;
  double inverse_gamma;
  double root_gamma;
  double half_inverse_root_gamma;
  double enthalpy_factor;  // γ/(γ−1)
  double shock_factor;     // (γ+1)/(2γ)
  double density_floor;
  double sound_floor;
  double pressure_floor;  // for each unit of density
  double newton_floor;    // the pressure change that counts as settled in a vacuum
  double slope_limit;     // θ, or 0 at first order
  double dx;
  double courant_factor;
  int scheme;
  int newton_steps;
} Method;

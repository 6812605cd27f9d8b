// The list of kernels. The includer defines HYDRO_KERNEL.

HYDRO_KERNEL(step_even)
HYDRO_KERNEL(step_odd)
HYDRO_KERNEL(advance_clock)
HYDRO_KERNEL(pack)
HYDRO_KERNEL(unpack)
HYDRO_KERNEL(probe)
HYDRO_KERNEL(copy_rows)
HYDRO_KERNEL(burn)

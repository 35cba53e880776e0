// Mathematical constants. ROCm 5.2 has no header of them.
#pragma once

namespace porter {

constexpr float math_inf_f = __builtin_huge_valf();

constexpr float math_nan_f = __builtin_nanf("");

constexpr float math_min_denorm_f = 1.401298464e-45f;

constexpr float math_max_normal_f = 3.402823466e38f;

constexpr float math_neg_zero_f = -0.0f;

constexpr float math_zero_f = 0.0f;

constexpr float math_one_f = 1.0f;

constexpr float math_sqrt_half_f = 0.707106781f;

constexpr float math_sqrt_two_f = 1.414213562f;

constexpr float math_third_f = 0.333333333f;

constexpr float math_pio4_f = 0.785398163f;

constexpr float math_pio2_f = 1.570796327f;

constexpr float math_3pio4_f = 2.356194490f;

constexpr float math_2_over_pi_f = 0.636619772f;

constexpr float math_sqrt_2_over_pi_f = 0.797884561f;

constexpr float math_pi_f = 3.141592654f;

constexpr float math_l2e_f = 1.442695041f;

constexpr float math_l2t_f = 3.321928094f;

constexpr float math_lg2_f = 0.301029996f;

constexpr float math_lge_f = 0.434294482f;

constexpr float math_ln2_f = 0.693147181f;

constexpr float math_lnt_f = 2.302585093f;

constexpr float math_lnpi_f = 1.144729886f;

constexpr float math_two_to_m126_f = 1.175494351e-38f;

constexpr float math_two_to_126_f = 8.507059173e37f;

constexpr float math_norm_huge_f = 3.402823466e38f;

constexpr float math_two_to_23_f = 8388608.0f;

constexpr float math_two_to_24_f = 16777216.0f;

constexpr float math_two_to_31_f = 2147483648.0f;

constexpr float math_two_to_32_f = 4294967296.0f;

constexpr double math_inf = __builtin_huge_val();

constexpr double math_nan = -__builtin_nan("");

constexpr double math_neg_zero = -0.0;

constexpr double math_min_denorm = 4.9406564584124654e-324;

constexpr double math_zero = 0.0;

constexpr double math_one = 1.0;

constexpr double math_sqrt_two = 1.4142135623730951;

constexpr double math_sqrt_half = 7.0710678118654757e-1;

constexpr double math_third = 3.3333333333333333e-1;

constexpr double math_twothird = 6.6666666666666667e-1;

constexpr double math_pio4 = 7.8539816339744828e-1;

constexpr double math_pio2 = 1.5707963267948966;

constexpr double math_3pio4 = 2.3561944901923448;

constexpr double math_2_over_pi = 6.3661977236758138e-1;

constexpr double math_pi = 3.1415926535897931;

constexpr double math_sqrt_2pi = 2.5066282746310007;

constexpr double math_sqrt_pio2 = 1.2533141373155003;

constexpr double math_sqrt_2opi = 7.9788456080286536e-1;

constexpr double math_l2e = 1.4426950408889634;

constexpr double math_l2t = 3.3219280948873622;

constexpr double math_lg2 = 3.0102999566398120e-1;

constexpr double math_lge = 4.3429448190325182e-1;

constexpr double math_ln2 = 6.9314718055994529e-1;

constexpr double math_lnt = 2.3025850929940459;

constexpr double math_lnpi = 1.1447298858494002;

constexpr double math_two_to_23 = 8388608.0;

constexpr double math_two_to_52 = 4503599627370496.0;

constexpr double math_two_to_53 = 9007199254740992.0;

constexpr double math_two_to_54 = 18014398509481984.0;

constexpr double math_two_to_m54 = 5.5511151231257827e-17;

constexpr double math_two_to_m1022 = 2.22507385850720140e-308;

}  // namespace porter

#pragma once

/// What gst-residual exits with. An exception that reaches main() is a failure.
namespace residual {

inline constexpr int kSuccess = 0;
inline constexpr int kFailure = 1;  ///< Something failed while running.
inline constexpr int kUsage = 2;    ///< The call or the configuration is wrong.

}  // namespace residual

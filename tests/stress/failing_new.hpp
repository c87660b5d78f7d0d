#pragma once

/// This program's `operator new`, which can fail an allocation that the product's libraries make,
/// directly or through the standard library.
namespace residual::test {

/// Makes the allocation that follows `successes` more of them throw std::bad_alloc.
void fail_allocation(int successes);

/// Gives up the plan, and returns whether it had been carried out.
bool allocation_failed();

}  // namespace residual::test

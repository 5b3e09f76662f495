/* Runs the commands of a page of the manual, in order, in the test's folder. */
#pragma once

#include "tests/support/check.h"

/** Every command in the page's `sh` blocks must succeed. Its workloads are made smaller, `cuda`
 * becomes `opencl`, a USB board is emulated, and `lab-server` is $NATS_URL. */
void follow_page(const char *page);

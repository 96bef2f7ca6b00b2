/** JIT support for kernels: class specialization, inlining control, and the choice between SIMD and scalar loops. */
@NullMarked
package dev.sheaf.columnar.jit;

import org.jspecify.annotations.NullMarked;

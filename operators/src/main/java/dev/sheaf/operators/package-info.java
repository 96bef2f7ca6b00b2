/** The pull protocol that all operators share, and the running of pipelines on many threads. */
@NullMarked
package dev.sheaf.operators;

import org.jspecify.annotations.NullMarked;

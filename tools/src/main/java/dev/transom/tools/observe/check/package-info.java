/** Finds conflicting accesses, by replaying the ranks' calls against vector clocks. */
@NullMarked
package dev.transom.tools.observe.check;

import org.jspecify.annotations.NullMarked;

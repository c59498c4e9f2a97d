/** Starts the ranks of a job as processes of this host, and watches over them. */
@NullMarked
package dev.transom.tools.launch;

import org.jspecify.annotations.NullMarked;

/** The timeline of a job, in Chrome's trace-event format. */
@NullMarked
package dev.transom.tools.observe.trace;

import org.jspecify.annotations.NullMarked;

/** The profile of a job: its calls, waits and traffic. */
@NullMarked
package dev.transom.tools.observe.profile;

import org.jspecify.annotations.NullMarked;

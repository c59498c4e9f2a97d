/** What the profile, the trace and the check share: each rank records into a file, which the launcher reads at the end. */
@NullMarked
package dev.transom.tools.observe;

import org.jspecify.annotations.NullMarked;

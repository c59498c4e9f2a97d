/** How the ranks of a job find each other. Internal to Transom. */
@NullMarked
package dev.transom.transport.join;

import org.jspecify.annotations.NullMarked;

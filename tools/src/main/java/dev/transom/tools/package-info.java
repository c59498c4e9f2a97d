/** The {@code transom} command and its subcommands. */
@NullMarked
package dev.transom.tools;

import org.jspecify.annotations.NullMarked;

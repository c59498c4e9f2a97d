/** The network of Aeron publications over UDP. Internal to Transom. */
@NullMarked
package dev.transom.transport.aeron;

import org.jspecify.annotations.NullMarked;

/** Secrets, and the seals that keep strangers' datagrams out of a job. Internal to Transom. */
@NullMarked
package dev.transom.transport.seal;

import org.jspecify.annotations.NullMarked;

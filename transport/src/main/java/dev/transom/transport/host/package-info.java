/** What ranks of one host share: files, mappings and a doorbell. Internal to Transom. */
@NullMarked
package dev.transom.transport.host;

import org.jspecify.annotations.NullMarked;

/** An exchange and its traders. Start at {@link dev.transom.examples.orderbook.OrderBook}. */
@NullMarked
package dev.transom.examples.orderbook;

import org.jspecify.annotations.NullMarked;

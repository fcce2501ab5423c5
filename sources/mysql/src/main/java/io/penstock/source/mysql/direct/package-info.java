/**
 * Reads the log on the caller's thread, with no queue between. The binary log client logs in and asks for the log. The events
 * are parsed here, and their rows stay bytes until their table's definition is at hand.
 */
@NullMarked
package io.penstock.source.mysql.direct;

import org.jspecify.annotations.NullMarked;

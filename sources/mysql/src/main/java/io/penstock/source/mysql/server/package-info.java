/** Connects to the server, asks it about its tables and its log, and explains its refusals. */
@NullMarked
package io.penstock.source.mysql.server;

import org.jspecify.annotations.NullMarked;

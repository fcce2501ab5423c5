/** What the source saves in a checkpoint: its place in the log, and how far each table has come. */
@NullMarked
package io.penstock.source.mysql.state;

import org.jspecify.annotations.NullMarked;

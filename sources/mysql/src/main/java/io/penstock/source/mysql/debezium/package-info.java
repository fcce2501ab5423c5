/** Reads the log through the embedded Debezium engine. Debezium is given each table as untyped columns with no key, taken from the log itself. So it needs no stored offsets or history, converts no value, and never splits a change of key. */
@NullMarked
package io.penstock.source.mysql.debezium;

import org.jspecify.annotations.NullMarked;

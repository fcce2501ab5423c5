/** The binary log as a sequence of entries, each with an exact place to go on from. Nothing here knows a table's definition. */
@NullMarked
package io.penstock.source.mysql.log;

import org.jspecify.annotations.NullMarked;

/** Reads the SQL that defines and changes tables. The server has already accepted each statement, so the parsers look only for what decides a table's rows and pass over the rest. */
@NullMarked
package io.penstock.source.mysql.ddl;

import org.jspecify.annotations.NullMarked;

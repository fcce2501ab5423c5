/** Tables as MySQL defines them. These records are part of the saved state, so their components keep their names. */
@NullMarked
package io.penstock.source.mysql.table;

import org.jspecify.annotations.NullMarked;

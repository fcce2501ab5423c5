/** Sealed work for the server: how it is made from writes, saved, and applied so that a repeat changes nothing. */
@NullMarked
package io.penstock.clickhouse.commit;

import org.jspecify.annotations.NullMarked;

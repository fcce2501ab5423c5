/** Records in the target which pipeline writes each table and how far it has got, and refuses a run that disagrees. */
@NullMarked
package io.penstock.clickhouse.owner;

import org.jspecify.annotations.NullMarked;

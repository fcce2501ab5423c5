/** The exception store: bad records, kept beside the checkpoint until they are replayed, purged or too old. */
@NullMarked
package io.penstock.core.reject;

import org.jspecify.annotations.NullMarked;

/** What the text formats share: decoding, sampling, matching fields to columns, and building rows. */
@NullMarked
package io.penstock.format.text;

import org.jspecify.annotations.NullMarked;

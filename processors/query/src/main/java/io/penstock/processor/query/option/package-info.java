/** The keys that queries and windows share. */
@NullMarked
package io.penstock.processor.query.option;

import org.jspecify.annotations.NullMarked;

/** JSON records: objects one after another, or in an array. */
@NullMarked
package io.penstock.format.json;

import org.jspecify.annotations.NullMarked;

/** Turns the text of one cell into a value, exactly or not at all, and guesses a column's type from such text. */
@NullMarked
package io.penstock.format.cell;

import org.jspecify.annotations.NullMarked;

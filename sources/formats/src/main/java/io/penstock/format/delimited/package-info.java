/** Delimited text: CSV and TSV, with quotes or with backslash escapes. */
@NullMarked
package io.penstock.format.delimited;

import org.jspecify.annotations.NullMarked;

/** A processor that replaces text with keyed hashes, so that rows can be joined on a value that nobody can read. */
@NullMarked
package io.penstock.example.pseudonym;

import org.jspecify.annotations.NullMarked;

/** The file source: finds files, and keeps its place in each. */
@NullMarked
package io.penstock.source.file;

import org.jspecify.annotations.NullMarked;

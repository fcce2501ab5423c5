/** The {@code embeddings} processor. */
@NullMarked
package io.penstock.processor.embeddings;

import org.jspecify.annotations.NullMarked;

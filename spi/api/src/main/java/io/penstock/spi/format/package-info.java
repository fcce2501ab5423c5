/** The record-format role: turns bytes into changes, for sources that read files or messages. */
@NullMarked
package io.penstock.spi.format;

import org.jspecify.annotations.NullMarked;

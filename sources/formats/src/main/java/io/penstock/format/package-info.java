/** The bundled record formats, which any source of files or messages can use. */
@NullMarked
package io.penstock.format;

import org.jspecify.annotations.NullMarked;

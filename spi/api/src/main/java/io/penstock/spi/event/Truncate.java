package io.penstock.spi.event;

import io.penstock.spi.type.TableSchema;

/** All the rows of a table were removed. */
public record Truncate(TableSchema schema) implements Event {}

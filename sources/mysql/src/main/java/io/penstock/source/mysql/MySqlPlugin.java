package io.penstock.source.mysql;

import io.penstock.spi.Plugin;

/** Provides the {@code mysql} source. */
public final class MySqlPlugin implements Plugin {}

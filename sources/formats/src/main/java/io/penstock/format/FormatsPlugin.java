package io.penstock.format;

import io.penstock.spi.Plugin;

/** Hands out the bundled record formats. */
public final class FormatsPlugin implements Plugin {}

package io.penstock.source.file;

import io.penstock.spi.Plugin;

/** Hands out the file source. */
public final class FilePlugin implements Plugin {}

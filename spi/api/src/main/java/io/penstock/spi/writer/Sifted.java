package io.penstock.spi.writer;

import io.penstock.spi.reject.BadRecord;
import java.util.List;

/**
 * A commit that the target refused, taken apart.
 *
 * @param rest takes the commit's place, and is applied as a repeat of it
 * @param refused at least one
 */
public record Sifted(Commit rest, List<BadRecord> refused) {}

package io.penstock.spi.reject;

import io.penstock.spi.PenstockException;

/** The first change of a batch that could not be taken. All before it were, and none after it. */
public record Refusal(int index, PenstockException reason) {
    /** Only a data error is one record's fault. Any other is thrown again. */
    public static Refusal of(int index, PenstockException failure) {
        if (failure.kind() != PenstockException.Kind.DATA) {
            throw failure;
        }
        return new Refusal(index, failure);
    }
}

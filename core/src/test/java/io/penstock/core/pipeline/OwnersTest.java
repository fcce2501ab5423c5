package io.penstock.core.pipeline;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OwnersTest {
    private final Owners owners = new Owners();

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true"})
    void aPlaceIsNotSharedIfEitherTargetMustBeAlone(boolean first, boolean second) {
        owners.claim("db.t", "a", first);

        assertThatThrownBy(() -> owners.claim("db.t", "b", second)).hasMessage("The targets [a, b] would share db.t");
    }

    @Test
    void targetsMayAppendToOnePlaceAndEachMayClaimItsOwnAgain() {
        assertThatNoException().isThrownBy(() -> {
            owners.claim("db.log", "a", false);
            owners.claim("db.log", "b", false);
            owners.claim("db.t", "a", true);
            owners.claim("db.t", "a", true);
        });
    }
}

package io.penstock.spi.type;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TablePatternTest {
    @ParameterizedTest
    @CsvSource({
        "shop.*, shop, orders, true", "shop.*, shops, orders, false", "shop.*, '', shop, false",
                "orders, shop, orders, true",
        "orders, shop, Orders, false", "orders, shop, old_orders, false", "*, '', a.b, true", "a.b, '', axb, false",
        "t[0-9]+, shop, t1, false", "t[0-9]+, shop, t[0-9]+, true", "a\\E*, shop, a\\Eb, true"
    })
    void onlyAStarIsSpecial(String pattern, String namespace, String name, boolean matches) {
        assertThat(TablePattern.of(pattern).matches(new TableName(namespace, name)))
                .isEqualTo(matches);
    }

    @Test
    void saysWhatEachStarStandsFor() {
        assertThat(TablePattern.of("shop_*.**_log").wildcards(new TableName("shop_eu", "a_log_log")))
                .contains(List.of("eu", "a_log"));
    }

    @Test
    void manyStarsDoNotTryEverySplitOfTheName() {
        TablePattern pattern = TablePattern.of("*a".repeat(40) + "*b");

        assertThat(pattern.matches(new TableName("", "a".repeat(80)))).isFalse();
        assertThat(pattern.matches(new TableName("", "a".repeat(80) + "b"))).isTrue();
    }

    @Test
    void refusesAnEmptyPattern() {
        assertThatIllegalArgumentException().isThrownBy(() -> TablePattern.of(" "));
    }
}

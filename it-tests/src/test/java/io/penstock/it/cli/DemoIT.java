package io.penstock.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.Penstock;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

class DemoIT {
    private final Penstock penstock = Penstock.installed();

    @Test
    void loadsTheBundledOrdersAndShowsTheSameResultEachTime() throws IOException {
        List<String> file = Files.readAllLines(penstock.home().resolve("examples/demo/orders.csv"));
        BigDecimal total = file.stream()
                .skip(1)
                .map(line -> new BigDecimal(line.substring(line.lastIndexOf(',') + 1)))
                .reduce(BigDecimal.ZERO, BigDecimal::add);

        Penstock.Result first = penstock.run("demo").assertSucceeded();
        Penstock.Result second = penstock.run("demo").assertSucceeded();
        String kept = penstock.run("sql", "SELECT count(), toDecimalString(sum(amount), 2) FROM penstock_demo.orders")
                .assertSucceeded()
                .out();

        assertThat(first.out()).contains("Crème solaire", "Tent, 2 person").isEqualTo(second.out());
        assertThat(kept).isEqualTo((file.size() - 1) + "\t" + total + "\n");
    }
}

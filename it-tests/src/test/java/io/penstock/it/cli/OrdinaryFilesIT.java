package io.penstock.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.Loading;
import io.penstock.it.fixture.Penstock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files as people have them, from the first look at them to the table. */
class OrdinaryFilesIT {
    private static final String TYPES =
            "SELECT name, type FROM system.columns WHERE database = '$target' AND table = 't' ORDER BY position";

    @TempDir
    private Path folder;

    private static void set(Loading loading, String line) throws IOException {
        loading.command("reset", "--yes").assertSucceeded();
        Files.writeString(loading.file(), Files.readString(loading.file()) + "\n" + line + "\n");
    }

    @Test
    void whatTheFirstFileSettledHoldsAfterARestart() throws IOException {
        Loading loading = new Loading(folder, "source { type = file, path = \"*.csv\", table = t }");
        Files.writeString(folder.resolve("a.csv"), "Sales;\n;\nday;price\n31.01.2024;1.212,50\n;\n\n15.11.2024;NA\n");

        Penstock.Result first = loading.catchUp();
        Files.writeString(folder.resolve("b.csv"), "day;price\n01.02.2024;2.000\n");
        loading.catchUp();

        assertThat(first.out() + first.err()).contains("Skipped 2 empty rows", "dates with the day first in 'day'");
        assertThat(loading.lines("SELECT day, price FROM $target.t ORDER BY day"))
                .containsExactly("2024-01-31|1212.5", "2024-02-01|2000", "2024-11-15|null");
    }

    @Test
    void listsAndMapsWidenAndKeepWhatHasAnotherShape() throws IOException {
        Loading loading = new Loading(folder, "source { type = file, path = \"*.jsonl\", table = t }");
        Files.writeString(folder.resolve("a.jsonl"), """
                {"id":1,"sizes":[1,null],"user":{"id":7}}
                """);

        loading.catchUp();
        Files.writeString(folder.resolve("b.jsonl"), """
                {"id":2,"sizes":null}
                {"id":3,"sizes":{"s":1},"user":"ann"}
                {"id":4,"sizes":[2.5],"user":{"id":8,"name":"bob"}}
                {"id":5,"sizes":["S"],"user":[9]}
                """);
        loading.catchUp();

        assertThat(loading.lines("SELECT id, sizes, user, _original FROM $target.t ORDER BY id"))
                .containsExactly(
                        "1|[1,NULL]|{'id':'7'}|{}",
                        "2|[]|{}|{'sizes':'NULL','user':'NULL'}",
                        "3|[]|{}|{'sizes':'{\"s\":1}','user':'\"ann\"'}",
                        "4|[2.5]|{'id':'8','name':'bob'}|{}",
                        "5|[]|{}|{'sizes':'[\"S\"]','user':'[9]'}");
    }

    @Test
    void aReplacementWithNoValuesKeepsTheTypes() throws IOException {
        Loading loading = new Loading(folder, "source { type = file, path = t.csv }\ntarget.strategy = replace");
        Files.writeString(folder.resolve("t.csv"), "day,price\n2024-01-31,1.50\n");
        loading.catchUp();
        set(loading, "");

        Files.writeString(folder.resolve("t.csv"), "day,price\n");
        loading.catchUp();

        assertThat(loading.lines(TYPES)).containsExactly("day|Nullable(Date32)", "price|Nullable(Decimal(18, 2))");
        assertThat(loading.lines("SELECT * FROM $target.t")).isEmpty();
    }

    @Test
    void aReplacementChoosesAgainOnlyTheTypesThatPenstockChose() throws IOException {
        Loading loading = new Loading(folder, "source { type = file, path = t.json }\ntarget.strategy = replace");
        String document = "{\"count\":2,\"data\":[{\"id\":1},{\"id\":2.5}]}";
        Files.writeString(folder.resolve("t.json"), document);

        assertThat(loading.catchUp().err()).contains("set records-at = \"data\"");
        set(loading, "source { records-at = data, sample-records = 1 }");
        Files.writeString(folder.resolve("t.json"), document.replace("2.5", "true"));
        loading.tryToCatchUp().assertFailed(1, "record 2");
        assertThat(loading.lines("SELECT count FROM $target.t")).containsExactly("2");
        Files.writeString(folder.resolve("t.json"), document);
        loading.catchUp();

        assertThat(loading.lines(TYPES)).containsExactly("id|Nullable(Decimal(38, 18))");
        assertThat(loading.lines("SELECT * FROM $target.t ORDER BY id")).containsExactly("1", "2.5");

        loading.execute("ALTER TABLE $target.t MODIFY COLUMN id Nullable(String)");
        set(loading, "");
        loading.catchUp();

        assertThat(loading.lines(TYPES)).containsExactly("id|Nullable(String)");
    }
}

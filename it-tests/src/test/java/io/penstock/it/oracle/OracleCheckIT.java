package io.penstock.it.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.Examiner;
import io.penstock.spi.option.Settings;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OracleCheckIT {
    @Test
    void everyFaultIsNamedAtOnceByQueriesAlone() throws Exception {
        try (FakeOracle oracle = new FakeOracle()) {
            FakeTable unlogged = oracle.create("A", "ID NUMBER(9) NOT NULL");
            oracle.create("B", "ID NUMBER(9) NOT NULL", "DOC XMLTYPE");
            unlogged.logging = "";
            oracle.logMode = "NOARCHIVELOG";
            oracle.privileges = List.of("CREATE TABLE");
            oracle.deletedLogAge = 7200;
            Examiner examiner = new Examiner(
                    OraclePlugin.factory(), Settings.of(Map.of("url", oracle.url(), "tables", List.of("shop.*"))));

            assertThat(examiner.assertFinds(
                            "does not archive", "lacks LOGMINING", "kept for 2 h", "which rows of SHOP.A", "XMLTYPE"))
                    .contains(
                            "ALTER DATABASE ARCHIVELOG",
                            "GRANT LOGMINING, SELECT ANY TRANSACTION TO \"C##PENSTOCK\" CONTAINER = ALL",
                            "ALTER TABLE \"SHOP\".\"A\" ADD SUPPLEMENTAL LOG DATA (PRIMARY KEY) COLUMNS");
            assertThat(oracle.statements)
                    .noneMatch(sql -> sql.matches("(?s)(CREATE|UPDATE|INSERT|LOCK|ALTER (TABLE|DATABASE)) .*"));
        }
    }

    @Test
    void aSoundServerPassesAndIsPreviewed() throws Exception {
        try (FakeOracle oracle = new FakeOracle()) {
            oracle.create("A", "ID NUMBER(9) NOT NULL", "NOTE VARCHAR2(20)");
            oracle.begin().insert("A", 1, "one").commit();
            Examiner examiner = new Examiner(
                    OraclePlugin.factory(), Settings.of(Map.of("url", oracle.url(), "tables", List.of("shop.*"))));

            examiner.assertFinds();
            assertThat(examiner.preview(5)).isEqualTo(Map.of("A", List.of("[1, one]")));
        }
    }
}

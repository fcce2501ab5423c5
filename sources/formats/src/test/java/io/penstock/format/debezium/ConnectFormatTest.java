package io.penstock.format.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.format.Reading;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.Row;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import java.time.LocalDate;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConnectFormatTest {
    private static Reading read(String... singleQuoted) {
        return new Reading()
                .values(
                        ConnectFormat.FACTORY,
                        Map.of(),
                        Stream.of(singleQuoted)
                                .map(json -> json.replace('\'', '"'))
                                .toArray());
    }

    private static String withSchema(String payload) {
        return "{'schema':{'type':'struct','fields':[{'field':'id','type':'int32'},"
                + "{'field':'note','type':'string','optional':true},{'field':'qty','type':'int32','default':7}]},"
                + "'payload':" + payload + "}";
    }

    @Test
    void eachRecordIsAnInsertOfItsSchemasTypes() {
        Reading reading = read(
                "{'schema':{'type':'struct','fields':[{'field':'id','type':'int8'},"
                        + "{'field':'day','type':'int32','name':'org.apache.kafka.connect.data.Date'},"
                        + "{'field':'qty','type':'int32','optional':true,'default':7}]},'payload':{'id':1,'day':-1,'qty':null}}");

        assertThat(reading.changes()).containsExactly(Change.insert(Row.of(1L, LocalDate.of(1969, 12, 31), null)));
        assertThat(reading.table().schema().columns())
                .containsExactly(
                        Column.notNull("id", DataType.INT8),
                        Column.notNull("day", DataType.DATE),
                        Column.nullable("qty", DataType.INT32));
    }

    @Test
    void aFieldThatThePayloadLacksTakesItsDefaultOrNull() {
        assertThat(read(withSchema("{'id':1}")).changes()).containsExactly(Change.insert(Row.of(1L, null, 7L)));
    }

    @Test
    void aPayloadThatLacksARequiredFieldIsRefused() {
        assertThat(read(withSchema("{'note':'a','qty':2}")).failure())
                .hasMessageContaining("The record lacks the field 'id', which its schema requires");
    }

    @Test
    void aFieldThatTheSchemaLacksIsNamed() {
        assertThat(read(withSchema("{'id':1,'remarks':'a'}")).failure())
                .hasMessageContaining("The record has the field 'remarks', which its schema lacks");
    }

    @Test
    void aSchemaOfNoRowIsRefused() {
        assertThat(read("{'schema':{'type':'struct'},'payload':{'id':1}}").failure())
                .hasMessageContaining("The record's schema describes no row");
    }

    @Test
    void aRecordWithNoSchemaIsRefused() {
        assertThat(read("{'id':1}").failure()).hasMessageContaining("has no schema");
    }
}

package io.penstock.it.scale;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.StdDelegatingSerializer;
import com.fasterxml.jackson.databind.util.StdConverter;
import io.penstock.format.registry.FakeRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.EncoderFactory;

/** The {@link Orders} as the inserts that Debezium reports from MySQL, in Avro or in JSON with no schemas. Each is made from a line of TSV. */
final class OrderEnvelopes {
    /** What JSON with no schemas needs to give the columns that Avro does. */
    static final String JSON_OPTIONS = "format = debezium-json, decimal-handling = precise, columns = "
            + Stream.of(
                            "id: int64",
                            "customer_id: int32",
                            "quantity: int32",
                            "amount: decimal(12,2)",
                            "status: text",
                            "country: text",
                            "note: text",
                            "placed_at: timestamp(3)",
                            "ship_date: date",
                            "weight: float64")
                    .map(column -> '"' + column + " not null\"")
                    .collect(joining(", ", "[", "]"));

    private static final int KEY_ID = 1;
    private static final int ENVELOPE_ID = 2;

    private static final Schema KEY = parse("{'type':'record','name':'Key','fields':[{'name':'id','type':'long'}]}");
    private static final Schema ENVELOPE = parse("""
            {'type':'record','name':'Envelope','fields':[
              {'name':'before','type':['null',{'type':'record','name':'Value','fields':[
                {'name':'id','type':'long'}, {'name':'customer_id','type':'int'}, {'name':'quantity','type':'int'},
                {'name':'amount','type':{'type':'bytes','logicalType':'decimal','precision':12,'scale':2,
                  'connect.name':'org.apache.kafka.connect.data.Decimal','connect.parameters':{'scale':'2','connect.decimal.precision':'12'}}},
                {'name':'status','type':'string'}, {'name':'country','type':'string'}, {'name':'note','type':'string'},
                {'name':'placed_at','type':{'type':'long','connect.name':'io.debezium.time.Timestamp'}},
                {'name':'ship_date','type':{'type':'int','connect.name':'io.debezium.time.Date'}}, {'name':'weight','type':'double'}]}]},
              {'name':'after','type':['null','Value']},
              {'name':'source','type':{'type':'record','name':'io.debezium.connector.mysql.Source','fields':[
                {'name':'version','type':'string'}, {'name':'connector','type':'string'}, {'name':'name','type':'string'},
                {'name':'ts_ms','type':'long'}, {'name':'snapshot','type':['string','null']}, {'name':'db','type':'string'},
                {'name':'table','type':['null','string']}, {'name':'server_id','type':'long'}, {'name':'gtid','type':['null','string']},
                {'name':'file','type':'string'}, {'name':'pos','type':'long'}, {'name':'row','type':'int'}]}},
              {'name':'op','type':'string'}, {'name':'ts_ms','type':['null','long']}]}""");

    private static final ObjectMapper JSON = new ObjectMapper()
            .registerModule(new SimpleModule()
                    .addSerializer(GenericRecord.class, new StdDelegatingSerializer(new FieldsByName())));

    private static final class FieldsByName extends StdConverter<GenericRecord, Map<String, Object>> {
        @Override
        public Map<String, Object> convert(GenericRecord record) {
            Map<String, Object> fields = new LinkedHashMap<>();
            record.getSchema().getFields().forEach(field -> fields.put(field.name(), record.get(field.pos())));
            return fields;
        }
    }

    private OrderEnvelopes() {}

    private static Schema parse(String schema) {
        return new Schema.Parser().parse(schema.replace('\'', '"'));
    }

    static void register(FakeRegistry registry, String topic) {
        registry.register(KEY_ID, topic + "-key", "AVRO", KEY.toString());
        registry.register(ENVELOPE_ID, topic + "-value", "AVRO", ENVELOPE.toString());
    }

    static GenericRecord key(String line) {
        return recordOf(KEY, Long.parseLong(line.substring(0, line.indexOf('\t'))));
    }

    static GenericRecord envelope(String line) {
        String[] cells = line.split("\t");
        long id = Long.parseLong(cells[0]);
        long millis = LocalDateTime.parse(cells[7].replace(' ', 'T')).toEpochSecond(ZoneOffset.UTC) * 1000;
        GenericRecord row = recordOf(
                ENVELOPE.getField("after").schema().getTypes().get(1),
                id,
                Integer.parseInt(cells[1]),
                Integer.parseInt(cells[2]),
                ByteBuffer.wrap(new BigDecimal(cells[3])
                        .movePointRight(2)
                        .toBigIntegerExact()
                        .toByteArray()),
                cells[4],
                cells[5],
                cells[6],
                millis,
                (int) LocalDate.parse(cells[8]).toEpochDay(),
                Double.parseDouble(cells[9]));
        GenericRecord source = recordOf(
                ENVELOPE.getField("source").schema(),
                "3.0.8.Final",
                "mysql",
                "shop",
                millis,
                "false",
                "shop",
                "orders",
                1L,
                null,
                "binlog.000001",
                400 * id,
                0);
        return recordOf(ENVELOPE, null, row, source, "c", millis);
    }

    private static GenericRecord recordOf(Schema schema, Object... values) {
        GenericRecord record = new GenericData.Record(schema);
        for (int i = 0; i < values.length; i++) {
            record.put(i, values[i]);
        }
        return record;
    }

    static byte[] inAvro(GenericRecord record) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            new GenericDatumWriter<>(record.getSchema())
                    .write(record, EncoderFactory.get().directBinaryEncoder(bytes, null));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return FakeRegistry.framed(record.getSchema().equals(KEY) ? KEY_ID : ENVELOPE_ID, bytes.toByteArray());
    }

    static byte[] inJson(GenericRecord record) {
        try {
            return JSON.writeValueAsBytes(record);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

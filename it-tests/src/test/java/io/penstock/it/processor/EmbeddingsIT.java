package io.penstock.it.processor;

import static io.penstock.it.fixture.EmbeddingServer.vectorOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.it.fixture.EmbeddingServer;
import io.penstock.processor.embeddings.EmbeddingsFactory;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Row;
import io.penstock.spi.option.Settings;
import io.penstock.spi.processor.Processor;
import io.penstock.spi.processor.ProcessorFactory;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import io.penstock.testkit.ProcessorContract;
import io.penstock.testkit.TestContext;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** OpenAI's own client, against a local server. */
class EmbeddingsIT extends ProcessorContract {
    private static final TableSchema NOTES = TableSchema.builder(TableName.of("notes"))
            .column(Column.notNull("id", DataType.INT64))
            .column(Column.nullable("note", DataType.TEXT))
            .key(List.of("id"))
            .changing(true)
            .build();

    private final EmbeddingServer server = new EmbeddingServer();

    @AfterEach
    void stop() {
        server.close();
    }

    private Processor processor(Map<String, Object> more) {
        return factory().create(Settings.of(more).withFallback(settings()), new TestContext());
    }

    private List<Object> embed(Map<String, Object> more, String... texts) {
        try (Processor processor = processor(more)) {
            return embed(processor, texts);
        }
    }

    private static List<Object> embed(Processor processor, String... texts) {
        return processor
                .bind(NOTES)
                .process(Stream.of(texts)
                        .map(text -> Change.insert(Row.of(1L, text)))
                        .toList())
                .stream()
                .map(change -> change.after().get(2))
                .toList();
    }

    private static Row bare(long id, String note) {
        return Row.of(id, note).toBuilder(3).build();
    }

    @Override
    protected ProcessorFactory factory() {
        return new EmbeddingsFactory();
    }

    @Override
    protected Settings settings() {
        return Settings.of(
                Map.of("text", "note", "base-url", server.url(), "api-key", EmbeddingServer.KEY, "batch-size", 2L));
    }

    @Override
    protected ChangeBatch input() {
        return ChangeBatch.of(
                NOTES,
                List.of(
                        Change.snapshot(Row.of(1L, "red")),
                        Change.insert(Row.of(2L, "green")),
                        Change.insert(Row.of(3L, "")),
                        Change.insert(Row.of(4L, "red")),
                        Change.update(Row.of(1L, "red"), Row.of(1L, "blue")),
                        Change.update(Row.of(2L, "same"), Row.of(9L, "same")),
                        Change.update(Row.of(4L, "red"), Row.of(4L, null)),
                        Change.delete(Row.of(1L, "gone"))));
    }

    @Override
    protected ChangeBatch expectedOutput() {
        return ChangeBatch.of(
                NOTES.toBuilder()
                        .column(Column.notNull("embedding", DataType.VECTOR))
                        .build(),
                List.of(
                        Change.snapshot(Row.of(1L, "red", vectorOf("red"))),
                                Change.insert(Row.of(2L, "green", vectorOf("green"))),
                        Change.insert(Row.of(3L, "", List.of())), Change.insert(Row.of(4L, "red", vectorOf("red"))),
                        Change.update(bare(1, "red"), Row.of(1L, "blue", vectorOf("blue"))),
                                Change.update(bare(2, "same"), bare(9, "same")),
                        Change.update(bare(4, "red"), Row.of(4L, null, List.of())), Change.delete(bare(1, "gone"))));
    }

    @Test
    void onlyNewTextIsSentAndEachOnce() {
        try (Processor processor = processor(Map.of())) {
            processor.bind(NOTES).process(input().changes());
        }

        assertThat(server.requests())
                .extracting(EmbeddingServer.Request::texts)
                .containsExactlyInAnyOrder(List.of("red", "green"), List.of("blue"));
    }

    @Test
    void aShortenedVectorCanBeText() {
        List<Float> vector = vectorOf("red");

        assertThat(embed(Map.of("output", "string", "dimensions", 2L), "red", null))
                .containsExactly("[" + vector.get(0) + "," + vector.get(1) + "]", null);
        assertThatThrownBy(() -> embed(Map.of("dimensions", 999L), "red"))
                .hasMessageContaining("gives vectors of 384 numbers");
    }

    @Test
    void longTextsAreRefusedOrCutAndARequestThatTheServerCountsHigherIsHalved() {
        String[] texts =
                IntStream.range(0, 40).mapToObj(n -> n + " word".repeat(9000)).toArray(String[]::new);

        assertThatThrownBy(() -> embed(Map.of(), texts)).hasMessageContaining("longer than max-tokens = 8191");
        assertThat(embed(Map.of("on-too-long", "truncate", "batch-size", 2048L), texts))
                .hasSize(40)
                .last()
                .isEqualTo(vectorOf(texts[39]));
        assertThat(server.requests())
                .extracting(request -> request.texts().size())
                .containsExactlyInAnyOrder(36, 18, 18, 4);
        assertThat(server.texts()).contains(0 + " word".repeat(8190));
    }

    @Test
    void aRateLimitPassesAfterItsPauseButAnEmptyAccountOrAWrongKeyDoesNot() {
        server.refuseNext(new EmbeddingServer.Refusal(429, "insufficient_quota", "No quota", Map.of()));
        server.refuseNext(
                new EmbeddingServer.Refusal(429, "rate_limit_exceeded", "Slow down", Map.of("Retry-After", "1")));

        try (Processor processor = processor(Map.of())) {
            for (PenstockException.Kind kind :
                    List.of(PenstockException.Kind.EXTERNAL, PenstockException.Kind.TRANSIENT)) {
                assertThatThrownBy(() -> embed(processor, "red"))
                        .isInstanceOfSatisfying(
                                PenstockException.class,
                                e -> assertThat(e.kind()).isEqualTo(kind));
            }
            assertThat(embed(processor, "red")).containsExactly(vectorOf("red"));
        }

        assertThat(Duration.ofNanos(server.requests().get(2).nanos()
                        - server.requests().get(1).nanos()))
                .isGreaterThan(Duration.ofMillis(990));
        assertThatThrownBy(() -> embed(Map.of("api-key", "sk-wrong"), "red"))
                .hasMessageEndingWith("refused the key")
                .hasNoCause();
    }

    @Test
    void aRequestOfMoreThanAMinutesTokensIsHalvedSinceNoWaitWouldHelp() {
        server.refuseNext(new EmbeddingServer.Refusal(
                429, "rate_limit_exceeded", "Request too large for the model on tokens per min (TPM)", Map.of()));

        assertThat(embed(Map.of(), "red", "green")).containsExactly(vectorOf("red"), vectorOf("green"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        429 | credit_balance_exhausted     | No credit                                                | EXTERNAL
        429 | project_spend_limit_exceeded | Spent                                                    | EXTERNAL
        400 | invalid                      | Invalid 'input[0]': maximum input length is 8192 tokens. | DATA
        503 |                              | Loading model                                            | TRANSIENT
        404 |                              | No such model                                            | EXTERNAL
        """)
    void aRefusalIsKnownByItsKindEvenIfItsCodeIsANumber(
            int status, String code, String message, PenstockException.Kind kind) {
        server.refuseNext(new EmbeddingServer.Refusal(status, code == null ? status : code, message, Map.of()));

        assertThatThrownBy(() -> embed(Map.of(), "red"))
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        PenstockException.class, e -> assertThat(e.kind()).isEqualTo(kind));
    }

    @Test
    void theRequestsThatWaitBehindAFailedOneAreNotSent() {
        server.refuseNext(new EmbeddingServer.Refusal(503, "overloaded", "Down", Map.of()));

        assertThatThrownBy(() -> embed(Map.of("batch-size", 1L, "concurrency", 1L), "red", "green", "blue"))
                .hasMessageContaining("Down");
        assertThat(server.requests()).hasSize(1);
    }
}

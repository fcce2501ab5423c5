package io.penstock.processor.embeddings;

import com.fasterxml.jackson.core.JacksonException;
import com.openai.client.OpenAIClient;
import com.openai.client.okhttp.OpenAIOkHttpClient;
import com.openai.core.http.Headers;
import com.openai.errors.OpenAIException;
import com.openai.errors.OpenAIIoException;
import com.openai.errors.OpenAIServiceException;
import com.openai.models.embeddings.Embedding;
import com.openai.models.embeddings.EmbeddingCreateParams;
import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Secret;
import io.penstock.spi.option.Settings;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BinaryOperator;
import java.util.stream.LongStream;

/** The one call of OpenAI's API, with its failures explained. Safe to use from several threads. */
final class Api implements AutoCloseable {
    /** A stop must wait for a pause to end. */
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

    private static final Set<Integer> PASSING = Set.of(408, 409, 429);
    private static final int LONGEST_MESSAGE = 400;

    private final Settings settings;
    private final String server;
    private final OpenAIClient client;
    /** When the server last said to come back. It holds for every thread. */
    private final AtomicReference<Instant> notBefore = new AtomicReference<>(Instant.EPOCH);

    Api(Settings settings) {
        this.settings = settings;
        this.server = "The embeddings server at " + settings.get(EmbeddingOptions.BASE_URL);
        // The runtime does the retrying. The client insists on a key, which a local server ignores.
        this.client = OpenAIOkHttpClient.builder()
                .baseUrl(settings.get(EmbeddingOptions.BASE_URL))
                .apiKey(settings.find(EmbeddingOptions.API_KEY)
                        .map(Secret::reveal)
                        .orElse("none"))
                .timeout(settings.get(EmbeddingOptions.TIMEOUT))
                .maxRetries(0)
                .build();
    }

    /** A vector for each text, in their order. */
    List<List<Float>> embed(List<String> texts) {
        EmbeddingCreateParams.Builder request = EmbeddingCreateParams.builder()
                .model(settings.get(EmbeddingOptions.MODEL))
                .inputOfArrayOfStrings(texts);
        settings.find(EmbeddingOptions.DIMENSIONS).ifPresent(length -> request.dimensions(length.longValue()));
        try {
            Thread.sleep(
                    Math.max(0, Duration.between(Instant.now(), notBefore.get()).toMillis()));
            return inOrder(client.embeddings().create(request.build()).data(), texts.size());
        } catch (OpenAIServiceException e) {
            throw explain(e);
        } catch (OpenAIException e) {
            boolean passes = e instanceof OpenAIIoException
                    || (e.getCause() instanceof IOException && !(e.getCause() instanceof JacksonException));
            throw new PenstockException(
                            passes ? PenstockException.Kind.TRANSIENT : PenstockException.Kind.EXTERNAL,
                            server
                                    + (passes
                                            ? " cannot be reached: " + e.getCause()
                                            : " did not answer with embeddings"))
                    .remedy("Check base-url.");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw PenstockException.external("The wait for the embeddings server was interrupted")
                    .because(e);
        }
    }

    /** An answer says by its index which text it is for. */
    private List<List<Float>> inOrder(List<Embedding> answers, int count) {
        List<Embedding> sorted = answers.stream()
                .sorted(Comparator.comparingLong(Embedding::index))
                .toList();
        if (!sorted.stream()
                .map(Embedding::index)
                .toList()
                .equals(LongStream.range(0, count).boxed().toList())) {
            throw PenstockException.external(server + " did not give one vector for each text");
        }
        List<List<Float>> vectors = sorted.stream().map(Embedding::embedding).toList();
        settings.find(EmbeddingOptions.DIMENSIONS)
                .filter(length -> vectors.stream().anyMatch(vector -> vector.size() != length))
                .ifPresent(length -> {
                    throw settings.invalid(
                            EmbeddingOptions.DIMENSIONS,
                            "is " + length + ", but the model gives vectors of "
                                    + vectors.get(0).size() + " numbers");
                });
        return vectors;
    }

    /** The cause is left out, and so is all that the server says of a login, since those repeat a part of the key. */
    private PenstockException explain(OpenAIServiceException failure) {
        int status = failure.statusCode();
        if (status == HttpURLConnection.HTTP_UNAUTHORIZED) {
            return PenstockException.external(server + " refused the key").remedy("Check api-key.");
        }
        String text = String.valueOf(failure.getMessage()).replaceAll("\\s+", " ");
        String hidden = settings.find(EmbeddingOptions.API_KEY)
                .map(key -> text.replace(key.reveal(), key.toString()))
                .orElse(text);
        String said = server + " answered " + hidden.substring(0, Math.min(hidden.length(), LONGEST_MESSAGE));
        if ((PASSING.contains(status) || status >= HttpURLConnection.HTTP_INTERNAL_ERROR)
                && !failure.code().equals(Optional.of("insufficient_quota"))) {
            pauseOf(failure.headers())
                    .ifPresent(pause -> notBefore.accumulateAndGet(
                            Instant.now().plus(pause), BinaryOperator.maxBy(Comparator.naturalOrder())));
            return PenstockException.transientFailure(said);
        }
        if (status == HttpURLConnection.HTTP_ENTITY_TOO_LARGE
                || text.contains("context length")
                || failure.param().filter(name -> name.startsWith("input")).isPresent()) {
            return PenstockException.data(said)
                    .remedy("If a text is too long for this model, lower max-tokens and set on-too-long = truncate.");
        }
        return PenstockException.external(said).remedy("Check model and dimensions, and the account's quota.");
    }

    private static Optional<Duration> pauseOf(Headers headers) {
        return number(headers, "Retry-After-Ms")
                .or(() -> number(headers, "Retry-After").map(seconds -> seconds * 1000))
                .map(millis -> Duration.ofMillis(Math.min(LONGEST_PAUSE.toMillis(), millis.longValue())));
    }

    private static Optional<Double> number(Headers headers, String name) {
        return headers.values(name).stream()
                .filter(value -> value.matches("\\d+(\\.\\d+)?"))
                .map(Double::valueOf)
                .findFirst();
    }

    @Override
    public void close() {
        client.close();
    }
}

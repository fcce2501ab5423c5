package io.penstock.processor.embeddings;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.knuddels.jtokkit.Encodings;
import com.knuddels.jtokkit.api.Encoding;
import com.knuddels.jtokkit.api.EncodingRegistry;
import com.knuddels.jtokkit.api.EncodingResult;
import com.knuddels.jtokkit.api.EncodingType;
import io.penstock.spi.PenstockException;
import io.penstock.spi.PluginContext;
import io.penstock.spi.option.Settings;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** Fits texts and requests to the API's limits, and sends the requests side by side. */
final class EmbeddingBatcher implements AutoCloseable {
    /** No token of the vocabulary is longer, so no more of a text need be looked at than so many characters for each. */
    private static final int LONGEST_TOKEN = 128;

    private final Settings settings;
    private final PluginContext context;
    private final EmbeddingsApi api;
    private final ExecutorService threads;
    private final EncodingRegistry encodings = Encodings.newLazyEncodingRegistry();
    private final LongConsumer embedded;
    private final int maxTokens;

    EmbeddingBatcher(Settings settings, PluginContext context) {
        this.settings = settings;
        this.context = context;
        this.api = new EmbeddingsApi(settings);
        this.maxTokens = settings.get(EmbeddingOptions.MAX_TOKENS);
        context.metrics().describe("texts_embedded", "Texts that the embeddings server answered.");
        this.embedded = context.metrics().counter("texts_embedded", "model", settings.get(EmbeddingOptions.MODEL));
        this.threads = Executors.newFixedThreadPool(settings.get(EmbeddingOptions.CONCURRENCY), work -> {
            Thread thread = new Thread(work, "penstock-embeddings");
            thread.setDaemon(true);
            return thread;
        });
    }

    /** A token takes at least a byte, so most texts need no counting. */
    EmbeddingInput measure(String text) {
        int bytes = text.getBytes(UTF_8).length;
        if (bytes <= maxTokens) {
            return new EmbeddingInput(text, bytes);
        }
        Encoding encoding = encodings.getEncoding(EncodingType.CL100K_BASE);
        EncodingResult tokens = encoding.encodeOrdinary(
                text.substring(0, Math.min(text.length(), (maxTokens + 1) * LONGEST_TOKEN)), maxTokens);
        if (!tokens.isTruncated()) {
            return new EmbeddingInput(text, tokens.getTokens().size());
        }
        if (settings.get(EmbeddingOptions.ON_TOO_LONG) == EmbeddingOptions.OnTooLong.ERROR) {
            throw PenstockException.data("it is longer than max-tokens = " + maxTokens)
                    .remedy("To embed only its start, set on-too-long = truncate.");
        }
        return new EmbeddingInput(encoding.decode(tokens.getTokens()), maxTokens);
    }

    /** After a failure it sends no further request, since each would be retried for as long again. Those under way end before it throws. */
    Map<EmbeddingInput, List<Float>> embed(List<EmbeddingInput> inputs) {
        Map<EmbeddingInput, List<Float>> vectors = new ConcurrentHashMap<>();
        AtomicBoolean hasFailed = new AtomicBoolean();
        try {
            CompletableFuture.allOf(requests(inputs).stream()
                            .map(request -> CompletableFuture.runAsync(
                                    () -> sendUnlessFailed(request, vectors, hasFailed), threads))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof PenstockException known ? known : e;
        }
        return vectors;
    }

    private List<List<EmbeddingInput>> requests(List<EmbeddingInput> inputs) {
        int size = settings.get(EmbeddingOptions.BATCH_SIZE);
        Deque<List<EmbeddingInput>> requests = new ArrayDeque<>();
        int tokens = 0;
        for (EmbeddingInput input : inputs) {
            if (requests.isEmpty()
                    || requests.getLast().size() == size
                    || tokens + input.mostTokens() > EmbeddingOptions.MOST_REQUEST_TOKENS) {
                requests.add(new ArrayList<>());
                tokens = 0;
            }
            requests.getLast().add(input);
            tokens += input.mostTokens();
        }
        return List.copyOf(requests);
    }

    private void sendUnlessFailed(
            List<EmbeddingInput> request, Map<EmbeddingInput, List<Float>> vectors, AtomicBoolean hasFailed) {
        try {
            if (!hasFailed.get()) {
                send(request, vectors);
            }
        } catch (PenstockException e) {
            hasFailed.set(true);
            throw e;
        }
    }

    /** A request that is too large goes in halves: a server may count it higher than its tokens, or have a lower limit for the account. */
    private void send(List<EmbeddingInput> request, Map<EmbeddingInput, List<Float>> vectors) {
        List<List<Float>> answer;
        try {
            answer = context.retry(
                    () -> api.embed(request.stream().map(EmbeddingInput::text).toList()));
        } catch (PenstockException e) {
            if (e.kind() != PenstockException.Kind.DATA || request.size() == 1) {
                throw e;
            }
            send(request.subList(0, request.size() / 2), vectors);
            send(request.subList(request.size() / 2, request.size()), vectors);
            return;
        }
        IntStream.range(0, request.size()).forEach(i -> vectors.put(request.get(i), answer.get(i)));
        embedded.accept(request.size());
    }

    @Override
    public void close() {
        threads.shutdownNow();
        api.close();
    }
}

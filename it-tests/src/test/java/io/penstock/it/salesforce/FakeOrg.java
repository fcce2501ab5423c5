package io.penstock.it.salesforce;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.penstock.it.salesforce.Exchange.Reply;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;

/**
 * An org on a loopback port, which speaks OAuth, the partner SOAP API and Bulk API 2.0 as Salesforce documents them. Its clock moves only
 * when a test moves it.
 */
public final class FakeOrg implements AutoCloseable {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    final FakeLogin login = new FakeLogin(this);
    final FakeSoap soap = new FakeSoap(this);
    final FakeBulk bulk = new FakeBulk(this);
    final Map<String, FakeObject> objects = new TreeMap<>();
    final AtomicInteger requestsUsed = new AtomicInteger();
    volatile int requestLimit = 1_000_000;
    volatile String id = "00D000000000001EAA";

    /** Runs before every call. */
    volatile Runnable meanwhile = () -> {};

    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<String> calls = new CopyOnWriteArrayList<>();
    private final Map<String, Queue<Runnable>> hooks = new ConcurrentHashMap<>();
    private final Map<String, Queue<UnaryOperator<Reply>>> tampering = new ConcurrentHashMap<>();
    private volatile Instant now = Instant.parse("2026-03-08T06:00:20Z");
    private int lastId;

    public FakeOrg() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/", this::serve);
        server.setExecutor(threads);
        server.start();
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    static String format(Instant time) {
        return TIME.format(time);
    }

    Instant now() {
        return now;
    }

    void advance(Duration time) {
        now = now.plus(time);
    }

    synchronized <T> T locked(Supplier<T> action) {
        return action.get();
    }

    String nextId() {
        return "001" + Long.toString(100_000_000_000L + ++lastId) + "AAA";
    }

    /** Each field is a name and a type. The system fields come first. */
    public synchronized FakeObject create(String name, String... fields) {
        objects.put(name, new FakeObject(this, name, fields));
        return object(name);
    }

    FakeObject object(String name) {
        return Optional.ofNullable(objects.get(name))
                .orElseThrow(() -> new Refusal("INVALID_TYPE", "sObject type '" + name + "' is not supported."));
    }

    /** Runs an action before one call, and the next such action before the one after. It may throw a {@link Refusal}. */
    void before(String call, Runnable action) {
        hooks.computeIfAbsent(call, unused -> new ConcurrentLinkedQueue<>()).add(action);
    }

    void refuse(String call, String code, String message) {
        before(call, () -> {
            throw new Refusal(code, message);
        });
    }

    /** Changes the answer to one call. */
    void tamper(String call, UnaryOperator<Reply> change) {
        tampering.computeIfAbsent(call, unused -> new ConcurrentLinkedQueue<>()).add(change);
    }

    boolean hasSpentItsFaults() {
        return Stream.of(hooks, tampering).flatMap(map -> map.values().stream()).allMatch(Queue::isEmpty);
    }

    long count(String call) {
        return calls.stream().filter(call::equals).count();
    }

    /** Checks the token and the API limit, and answers. */
    Reply answer(String call, String token, Supplier<Reply> answer) {
        calls.add(call);
        meanwhile.run();
        Optional.ofNullable(hooks.get(call)).map(Queue::poll).ifPresent(Runnable::run);
        if (!login.accepts(token)) {
            throw new Refusal(
                    "INVALID_SESSION_ID",
                    "Invalid Session ID found in SessionHeader: Illegal Session. This error usually occurs after a session expires: "
                            + token);
        }
        if (requestsUsed.incrementAndGet() > requestLimit) {
            throw new Refusal("REQUEST_LIMIT_EXCEEDED", "TotalRequests Limit exceeded.");
        }
        return Optional.ofNullable(tampering.get(call))
                .map(Queue::poll)
                .orElse(UnaryOperator.identity())
                .apply(locked(answer));
    }

    private void serve(HttpExchange http) throws IOException {
        try (http) {
            Exchange request = new Exchange(
                    http.getRequestMethod(),
                    http.getRequestURI().getPath(),
                    Exchange.form(http.getRequestURI().getRawQuery()),
                    http.getRequestHeaders(),
                    new String(http.getRequestBody().readAllBytes(), UTF_8));
            Reply reply = route(request);
            reply.headers().forEach(http.getResponseHeaders()::add);
            http.getResponseHeaders().add("Content-Type", reply.type());
            byte[] body = reply.body().getBytes(UTF_8);
            if (!bulk.trickles && "gzip".equals(request.headers().getFirst("Accept-Encoding"))) {
                http.getResponseHeaders().add("Content-Encoding", "gzip");
                body = compress(body);
            }
            boolean trickle = bulk.trickles && reply.type().startsWith("text/csv");
            http.sendResponseHeaders(reply.status(), trickle ? 0 : body.length);
            for (int at = 0, step = trickle ? 1 : body.length; at < body.length; at += step) {
                http.getResponseBody().write(body, at, reply.cut() ? step / 2 : step);
                http.getResponseBody().flush();
            }
        }
    }

    private static byte[] compress(byte[] body) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(body);
        }
        return bytes.toByteArray();
    }

    private Reply route(Exchange request) {
        if (request.path().equals("/services/oauth2/token")) {
            return login.answer(Exchange.form(request.body()));
        }
        if (request.path().equals("/services/Soap/u/65.0") && request.headers().containsKey("SOAPAction")) {
            return soap.answer(request.body());
        }
        return request.path().startsWith(FakeBulk.JOBS)
                ? bulk.answer(request)
                : Reply.of(404, "text/html", "<html>URL No Longer Exists</html>");
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}

package io.penstock.source.salesforce.api;

import static java.util.Objects.requireNonNull;

import io.penstock.spi.Metrics;
import io.penstock.spi.PenstockException;
import io.penstock.spi.PluginContext;
import io.penstock.spi.option.Settings;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A login that all the threads share, and that is renewed when it expires. */
public final class Session {
    static final String API_VERSION = "65.0";

    private final Http http;
    private final Login login;
    private final Allowance allowance;
    private final AtomicReference<Grant> grant;
    private final @Nullable PluginContext retrier;

    /** When each thread first sent the request that it has no good answer to yet. */
    private final Map<Thread, Long> unansweredSince = new ConcurrentHashMap<>();

    private Session(
            Http http,
            Login login,
            Allowance allowance,
            AtomicReference<Grant> grant,
            @Nullable PluginContext retrier) {
        this.http = http;
        this.login = login;
        this.allowance = allowance;
        this.grant = grant;
        this.retrier = retrier;
    }

    /** Logs in. Each call is made at once, and only once, as suits a user who is waiting. */
    public static Session open(Settings settings, Metrics metrics) {
        Http http = new Http(settings);
        Login login = new Login(settings, http);
        return new Session(http, login, new Allowance(settings, metrics), new AtomicReference<>(login.first()), null);
    }

    /** The same login, with calls that keep to the API limit and are retried with back-off. */
    public Session patient(PluginContext context) {
        return new Session(http, login, allowance, grant, context);
    }

    /** The same login, with calls that are made only once. */
    Session impatient() {
        return new Session(http, login, allowance, grant, null);
    }

    Http http() {
        return http;
    }

    Allowance allowance() {
        return allowance;
    }

    <T> T call(Function<Grant, T> request) {
        if (retrier == null) {
            return attempt(request);
        }
        try {
            return retrier.retry(() -> {
                allowance.await();
                unansweredSince.putIfAbsent(Thread.currentThread(), System.nanoTime());
                return attempt(request);
            });
        } finally {
            unansweredSince.remove(Thread.currentThread());
        }
    }

    /** How long the oldest of a {@link #patient} session's calls has been under way, retries included. */
    public Duration silence() {
        long now = System.nanoTime();
        return Duration.ofNanos(unansweredSince.values().stream()
                .mapToLong(since -> now - since)
                .reduce(0, Math::max));
    }

    private <T> T attempt(Function<Grant, T> request) {
        Grant used = requireNonNull(grant.get());
        try {
            return request.apply(used);
        } catch (PenstockException e) {
            if (!Fault.is(e, Fault.INVALID_SESSION_ID)) {
                throw e;
            }
            return request.apply(renew(used));
        }
    }

    /** Of the threads that find a token expired, only the first logs in. */
    private Grant renew(Grant expired) {
        synchronized (login) {
            if (expired.equals(grant.get())) {
                grant.set(login.next());
            }
            return requireNonNull(grant.get());
        }
    }
}

package io.penstock.source.salesforce.api;

import io.penstock.spi.PenstockException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Salesforce's own code for a refusal. It travels as the cause of the failure that explains it. */
public final class SalesforceFault extends Exception {
    public static final String INVALID_FIELD = "INVALID_FIELD";
    public static final String INVALID_QUERY_LOCATOR = "INVALID_QUERY_LOCATOR";
    public static final String INVALID_REPLICATION_DATE = "INVALID_REPLICATION_DATE";
    public static final String EXCEEDED_ID_LIMIT = "EXCEEDED_ID_LIMIT";
    public static final String INVALID_SESSION_ID = "INVALID_SESSION_ID";
    public static final String NOT_FOUND = "NOT_FOUND";
    public static final String QUERY_TIMEOUT = "QUERY_TIMEOUT";
    public static final String REQUEST_RUNNING_TOO_LONG = "REQUEST_RUNNING_TOO_LONG";
    /** Penstock's own code, for an answer that is past its limit. */
    public static final String ANSWER_TOO_LARGE = "ANSWER_TOO_LARGE";

    private static final long serialVersionUID = 1L;
    private static final Set<String> PASSING = Set.of(
            "REQUEST_LIMIT_EXCEEDED",
            "SERVER_UNAVAILABLE",
            QUERY_TIMEOUT,
            REQUEST_RUNNING_TOO_LONG,
            "FUNCTIONALITY_TEMPORARILY_UNAVAILABLE",
            "UNKNOWN_EXCEPTION");
    private static final Map<String, String> REMEDIES = Map.of(
            "REQUEST_LIMIT_EXCEEDED",
            "Run again when the org has API requests to spare. A longer poll-interval uses fewer.",
            QUERY_TIMEOUT,
            "For a copy, lower snapshot.range-rows or set snapshot.api = bulk. If a poll has too much to find, run: penstock resync FILE TABLE",
            "API_DISABLED_FOR_ORG",
            "Use an edition of Salesforce that has the API.",
            "API_CURRENTLY_DISABLED",
            "Give the user the permission API Enabled.",
            "INVALID_TYPE",
            "Let the user read the object, or leave it out with exclude-objects.",
            "MALFORMED_QUERY",
            "Some objects cannot be read whole. Leave it out with exclude-objects.",
            "QUERY_TOO_COMPLICATED",
            "Leave out some formula fields with exclude-fields.");

    private final String code;

    private SalesforceFault(String code) {
        super(code, null, false, false);
        this.code = code;
    }

    static PenstockException explain(String code, String message) {
        // What Salesforce says of a session may repeat its token.
        String text = "Salesforce answered " + code
                + (code.equals(INVALID_SESSION_ID) ? "" : ": " + message.strip().replaceAll("\\s+", " "));
        PenstockException failure =
                PASSING.contains(code) ? PenstockException.transientFailure(text) : PenstockException.external(text);
        Optional.ofNullable(REMEDIES.get(code)).ifPresent(failure::remedy);
        return failure.because(new SalesforceFault(code));
    }

    static PenstockException tooLarge(int mostMebibytes) {
        return PenstockException.external("An answer from Salesforce is larger than " + mostMebibytes + " MiB")
                .remedy("Leave out the object's long text fields with exclude-fields.")
                .because(new SalesforceFault(ANSWER_TOO_LARGE));
    }

    /** Whether the failure has one of these codes. */
    public static boolean is(PenstockException failure, String... codes) {
        return failure.getCause() instanceof SalesforceFault fault
                && List.of(codes).contains(fault.code);
    }
}

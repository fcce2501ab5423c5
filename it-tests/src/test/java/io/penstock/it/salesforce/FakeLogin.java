package io.penstock.it.salesforce;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.it.salesforce.Exchange.Reply;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.Signature;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** The token endpoint, for one app and one user. */
public final class FakeLogin {
    public static final String CLIENT_ID = "3MVG9.consumer_key";
    public static final String CLIENT_SECRET = "s3cret+of&the=app";
    public static final String USER = "loader@acme.example";
    public static final String PASSWORD = "p@ss w0rd\u00e9";
    public static final String SECURITY_TOKEN = "T0KEN";

    /** The grant type of each login that succeeded. */
    final List<String> grants = new CopyOnWriteArrayList<>();

    volatile PublicKey certificate;
    volatile FakeOrg instance;

    /** Whether the next login meets the passing fault that comes with the status of a refusal. */
    volatile boolean stumbles;

    private final Set<String> tokens = ConcurrentHashMap.newKeySet();

    FakeLogin(FakeOrg org) {
        instance = org;
    }

    String issue() {
        String token = "00D000000000001!AQ." + UUID.randomUUID();
        tokens.add(token);
        return token;
    }

    boolean accepts(String token) {
        return tokens.contains(token);
    }

    void expireAll() {
        tokens.clear();
    }

    Reply answer(Map<String, String> form) {
        if (stumbles) {
            stumbles = false;
            return Reply.json(400, "{\"error\":\"unknown_error\",\"error_description\":\"retry your request\"}");
        }
        boolean app = CLIENT_ID.equals(form.get("client_id")) && CLIENT_SECRET.equals(form.get("client_secret"));
        boolean valid = switch (form.get("grant_type")) {
            case "client_credentials" -> app;
            case "password" ->
                app && USER.equals(form.get("username")) && (PASSWORD + SECURITY_TOKEN).equals(form.get("password"));
            case "urn:ietf:params:oauth:grant-type:jwt-bearer" ->
                isValid(form.get("assertion").split("\\."));
            default -> false;
        };
        if (!valid) {
            return Reply.json(400, "{\"error\":\"invalid_grant\",\"error_description\":\"authentication failure\"}");
        }
        grants.add(form.get("grant_type"));
        return Reply.json(
                200,
                "{\"access_token\":\"%s\",\"instance_url\":\"%s\",\"token_type\":\"Bearer\"}"
                        .formatted(instance.login.issue(), instance.url()));
    }

    private boolean isValid(String[] jwt) {
        try {
            Signature signature = Signature.getInstance("SHA256withRSA");
            signature.initVerify(certificate);
            signature.update((jwt[0] + "." + jwt[1]).getBytes(UTF_8));
            JsonNode claims = json(jwt[1]);
            return signature.verify(Base64.getUrlDecoder().decode(jwt[2]))
                    && json(jwt[0]).path("alg").asText().equals("RS256")
                    && claims.path("iss").asText().equals(CLIENT_ID)
                    && claims.path("sub").asText().equals(USER)
                    && claims.path("aud").asText().equals("https://login.salesforce.com")
                    && Math.abs(claims.path("exp").asLong() - Instant.now().getEpochSecond() - 150) < 150;
        } catch (GeneralSecurityException | IOException e) {
            return false;
        }
    }

    private static JsonNode json(String part) throws IOException {
        return new ObjectMapper().readTree(Base64.getUrlDecoder().decode(part));
    }
}

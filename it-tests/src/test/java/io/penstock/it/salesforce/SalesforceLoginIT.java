package io.penstock.it.salesforce;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.spi.PenstockException.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SalesforceLoginIT extends OrgCase {
    private void assertLogsInAndRenewsBy(String grant) throws IOException {
        oldAccounts(2);
        org.before("queryAll", org.login::expireAll);

        follower.catchUp().assertEqual(account, "Name");

        assertThat(org.login.grants).containsExactly(grant, grant);
        assertThat(new String(new GZIPInputStream(follower.state().bytes().asStream()).readAllBytes(), UTF_8))
                .contains("Account")
                .doesNotContain("!AQ.", FakeLogin.CLIENT_SECRET);
    }

    @Test
    void byClientCredentials() throws IOException {
        assertLogsInAndRenewsBy("client_credentials");
    }

    @Test
    void byPassword() throws IOException {
        assertFailure(
                follower.set("user", FakeLogin.USER, "password", FakeLogin.PASSWORD)
                        .failure(),
                Kind.EXTERNAL,
                "invalid_grant: authentication failure",
                "password flow");

        follower.set("security-token", FakeLogin.SECURITY_TOKEN);
        assertLogsInAndRenewsBy("password");
    }

    @Test
    void byJwt(@TempDir Path folder) throws IOException, GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        // A key of a safe size takes seconds to make.
        generator.initialize(1024);
        KeyPair keys = generator.generateKeyPair();
        org.login.certificate = keys.getPublic();
        Path file = folder.resolve("server.key");
        String pem = "-----BEGIN %1$s-----\n"
                + Base64.getMimeEncoder().encodeToString(keys.getPrivate().getEncoded()) + "\n-----END %1$s-----\n";
        follower.set("client-secret", null, "user", FakeLogin.USER, "private-key", file);
        assertFailure(follower.failure(), Kind.CONFIG, "private-key cannot be read", "server.key");
        Files.writeString(file, pem.formatted("ENCRYPTED PRIVATE KEY"));
        assertFailure(follower.failure(), Kind.CONFIG, "openssl pkcs8");

        Files.writeString(file, pem.formatted("PRIVATE KEY"));
        assertLogsInAndRenewsBy("urn:ietf:params:oauth:grant-type:jwt-bearer");
    }

    @Test
    void aGivenTokenIsUsedUntilItExpiresAndThenRenewedIfThereIsAFlow() {
        oldAccounts(2);
        follower.set("access-token", org.login.issue()).catchUp().assertEqual(account, "Name");
        assertThat(org.login.grants).isEmpty();

        org.login.expireAll();
        follower.catchUp();
        assertThat(org.login.grants).containsExactly("client_credentials");

        assertFailure(follower.set("client-secret", null).failure(), Kind.EXTERNAL, "access-token", "expired");
    }

    @Test
    void callsGoToTheInstanceThatTheLoginNames() {
        oldAccounts(2);
        try (FakeOrg loginServer = new FakeOrg()) {
            loginServer.login.instance = org;

            follower.set("url", loginServer.url()).catchUp().assertEqual(account, "Name");
        }
    }

    @Test
    void aSessionThatIsRefusedEvenWhenNewIsReportedWithoutItsToken() {
        org.before("getUserInfo", org.login::expireAll);
        org.before("getUserInfo", org.login::expireAll);

        assertFailure(follower.failure(), Kind.EXTERNAL, "INVALID_SESSION_ID");
    }

    @Test
    void aRenewalThatSalesforceAsksToBeRepeatedIsRetried() {
        oldAccounts(2);
        org.before("queryAll", () -> {
            org.login.expireAll();
            org.login.stumbles = true;
        });

        follower.catchUp().assertEqual(account, "Name");
    }
}

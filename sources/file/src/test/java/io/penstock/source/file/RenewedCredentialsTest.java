package io.penstock.source.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.spi.PenstockException;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.core.exception.SdkClientException;

class RenewedCredentialsTest {
    private Optional<AwsCredentials> available = Optional.empty();
    private final RenewedCredentials credentials = new RenewedCredentials(
            () -> available.orElseThrow(() -> SdkClientException.create("Unable to load credentials")), false);

    @Test
    void aFailureIsAnOutageOnlyOnceThereHaveBeenCredentials() {
        assertThatThrownBy(credentials::resolveCredentials).isInstanceOf(SdkClientException.class);

        available = Optional.of(AwsBasicCredentials.create("id", "key"));
        assertThat(credentials.resolveCredentials().accessKeyId()).isEqualTo("id");

        available = Optional.empty();
        assertThatThrownBy(credentials::resolveCredentials)
                .isInstanceOfSatisfying(
                        PenstockException.class,
                        failure -> assertThat(failure.kind()).isEqualTo(PenstockException.Kind.TRANSIENT));
    }
}

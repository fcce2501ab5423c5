package io.penstock.source.file;

import io.penstock.spi.PenstockException;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;

/** A role's credentials lapse, and the service that renews them may be down. That is an outage, unless it has never given any. */
final class RenewedCredentials implements AwsCredentialsProvider {
    private final AwsCredentialsProvider provider;
    private volatile boolean hasGivenSome;

    RenewedCredentials(AwsCredentialsProvider provider) {
        this.provider = provider;
    }

    @Override
    public AwsCredentials resolveCredentials() {
        try {
            AwsCredentials credentials = provider.resolveCredentials();
            hasGivenSome = true;
            return credentials;
        } catch (SdkException e) {
            throw hasGivenSome
                    ? PenstockException.transientFailure("The AWS credentials cannot be renewed")
                            .because(e)
                    : e;
        }
    }
}

package io.penstock.source.file;

import io.penstock.spi.PenstockException;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.utils.SdkAutoCloseable;

/** A role's credentials lapse, and the service that renews them may be down. That is an outage, unless it has never given any. */
final class RenewedCredentials implements AwsCredentialsProvider, SdkAutoCloseable {
    private final AwsCredentialsProvider provider;
    private volatile boolean hasGivenSome;

    /** A pipeline that has a position has had some before. */
    RenewedCredentials(AwsCredentialsProvider provider, boolean hasGivenSome) {
        this.provider = provider;
        this.hasGivenSome = hasGivenSome;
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
                            .remedy("Check the service that gives them, or set s3.access-key and s3.secret-key.")
                            .because(e)
                    : e;
        }
    }

    @Override
    public void close() {
        if (provider instanceof SdkAutoCloseable closeable) {
            closeable.close();
        }
    }
}

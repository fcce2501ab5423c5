package io.penstock.source.file;

import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.Optional;
import java.util.Set;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/**
 * Downloads with the SDK's signer and HTTP client alone. The rest of its S3 client works out the endpoint anew for each request, and takes longer than
 * reading a small object does. Whatever is not the expected answer is left to that client, to follow or explain. Safe to use from several threads.
 */
final class DirectDownloader {
    /** Any other answer is about one object, or one moment. */
    private static final Set<Integer> REFUSALS = Set.of(301, 307, 400, 403);

    private final AwsV4HttpSigner signer = AwsV4HttpSigner.create();
    private final SdkHttpClient http;
    private final AwsCredentialsProvider credentials;
    private final Region region;

    /** Whether the store wants other requests than these, as a bucket in another region does. */
    private volatile boolean isRefused;

    DirectDownloader(SdkHttpClient http, AwsCredentialsProvider credentials, Region region) {
        this.http = http;
        this.credentials = credentials;
        this.region = region;
    }

    /** Part of an object, if the store gives just that part of the listed version. Its key follows the bucket's URL. */
    Optional<byte[]> get(URI bucket, ListedObject object, long from, int length) throws IOException {
        if (isRefused) {
            return Optional.empty();
        }
        SdkHttpRequest request = SdkHttpRequest.builder()
                .method(SdkHttpMethod.GET)
                .uri(bucket)
                .encodedPath(bucket.getRawPath() + SdkHttpUtils.urlEncodeIgnoreSlashes(object.key()))
                .putHeader("Range", S3Bucket.rangeOf(from, length))
                .build();
        HttpExecuteResponse answer = http.prepareRequest(
                        HttpExecuteRequest.builder().request(signed(request)).build())
                .call();
        SdkHttpResponse head = answer.httpResponse();
        try (InputStream body = answer.responseBody().orElseGet(AbortableInputStream::createEmpty)) {
            if (!head.isSuccessful()
                    || !head.firstMatchingHeader("ETag")
                            .map(ListedObject::versionOf)
                            .equals(Optional.of(object.version()))
                    || !head.firstMatchingHeader("Content-Length").equals(Optional.of(Integer.toString(length)))) {
                if (REFUSALS.contains(head.statusCode())) {
                    isRefused = true;
                }
                return Optional.empty();
            }
            byte[] bytes = new byte[length];
            ByteStreams.readFully(body, bytes);
            return Optional.of(bytes);
        }
    }

    /** Anonymous credentials leave it unsigned. */
    private SdkHttpRequest signed(SdkHttpRequest request) {
        return signer.sign(signing -> signing.identity(credentials.resolveCredentials())
                        .request(request)
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
                        .putProperty(AwsV4HttpSigner.REGION_NAME, region.id())
                        .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, false)
                        .putProperty(AwsV4HttpSigner.NORMALIZE_PATH, false)
                        .putProperty(AwsV4HttpSigner.PAYLOAD_SIGNING_ENABLED, false))
                .request();
    }
}

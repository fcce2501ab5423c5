package io.penstock.source.file;

import com.google.common.collect.AbstractSequentialIterator;
import com.google.common.collect.Streams;
import com.google.common.io.ByteStreams;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.penstock.spi.PenstockException;
import io.penstock.spi.PluginContext;
import io.penstock.spi.option.Secret;
import io.penstock.spi.option.Settings;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;

/** Lists and downloads the objects of one bucket. Safe to use from several threads. */
final class S3Bucket implements AutoCloseable {
    private static final int DOWNLOADS_AT_ONCE = 16;
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration READ_TIMEOUT = Duration.ofSeconds(20);

    private final SdkHttpClient http = UrlConnectionHttpClient.builder()
            .connectionTimeout(CONNECT_TIMEOUT)
            .socketTimeout(READ_TIMEOUT)
            .build();
    private final S3Client client;
    private final DirectDownloader direct;
    private final Map<String, URI> bucketUrls = new ConcurrentHashMap<>();
    private final PluginContext context;
    private final ExecutorService downloads = Executors.newFixedThreadPool(
            DOWNLOADS_AT_ONCE,
            new ThreadFactoryBuilder()
                    .setNameFormat("s3-download-%d")
                    .setDaemon(true)
                    .build());

    S3Bucket(Settings settings, PluginContext context) {
        this.context = context;
        AwsCredentialsProvider credentials = credentials(settings, context);
        // The SDK's own chain would go on to ask the instance's metadata service, and wait for it on any other machine.
        Region region = settings.find(S3Options.REGION)
                .map(Region::of)
                .orElseGet(() -> new AwsRegionProviderChain(
                                new SystemSettingsRegionProvider(),
                                new AwsProfileRegionProvider(),
                                () -> Region.US_EAST_1)
                        .getRegion());
        direct = new DirectDownloader(http, credentials, region);
        S3ClientBuilder builder = S3Client.builder()
                .httpClient(http)
                .credentialsProvider(credentials)
                // The pipeline's own retries are logged, and end when it is stopped.
                .overrideConfiguration(requests -> requests.retryStrategy(AwsRetryStrategy.doNotRetry()))
                .region(region)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED);
        settings.find(S3Options.ENDPOINT)
                .ifPresentOrElse(
                        url -> builder.endpointOverride(url).forcePathStyle(true),
                        () -> builder.crossRegionAccessEnabled(true));
        client = builder.build();
    }

    private static AwsCredentialsProvider credentials(Settings settings, PluginContext context) {
        if (settings.get(S3Options.ANONYMOUS)) {
            return AnonymousCredentialsProvider.create();
        }
        if (!settings.isSet(S3Options.ACCESS_KEY)) {
            return new RenewedCredentials(
                    DefaultCredentialsProvider.builder().build(),
                    context.savedState().isPresent());
        }
        Secret id = settings.get(S3Options.ACCESS_KEY);
        Secret key = settings.get(S3Options.SECRET_KEY);
        return () -> AwsBasicCredentials.create(id.reveal(), key.reveal());
    }

    /** The objects and folders whose keys start as a path's do, in the store's order. Each page is fetched when it is reached. */
    Stream<ListedObject> list(ObjectPath path) {
        ListObjectsV2Request first = ListObjectsV2Request.builder()
                .bucket(path.bucket())
                .prefix(path.folder() + path.literalStart())
                .delimiter(path.isFlat() ? "/" : null)
                .encodingType(EncodingType.URL)
                .build();
        Function<ListObjectsV2Request, ListObjectsV2Response> fetch = request ->
                context.retry(() -> call(path.toString(), S3Failures.LIST, () -> client.listObjectsV2(request)));
        Iterator<ListObjectsV2Response> pages = new AbstractSequentialIterator<>(fetch.apply(first)) {
            @Override
            protected @Nullable ListObjectsV2Response computeNext(ListObjectsV2Response page) {
                return Boolean.TRUE.equals(page.isTruncated())
                        ? fetch.apply(first.toBuilder()
                                .continuationToken(page.nextContinuationToken())
                                .build())
                        : null;
            }
        };
        return Streams.stream(pages)
                .flatMap(page -> Stream.concat(
                        page.contents().stream()
                                .map(object -> new ListedObject(
                                        object.key(), object.size(), ListedObject.versionOf(object.eTag()))),
                        page.commonPrefixes().stream().map(folder -> new ListedObject(folder.prefix(), 0, 0))));
    }

    /** The one object that a path names, if it exists and may be read. That takes no right to list the bucket. */
    Optional<ListedObject> find(ObjectPath path) {
        return context.retry(() -> {
            try {
                HeadObjectResponse object = client.headObject(
                        request -> request.bucket(path.bucket()).key(path.folder() + path.rest()));
                return Optional.of(new ListedObject(
                        path.folder() + path.rest(), object.contentLength(), ListedObject.versionOf(object.eTag())));
            } catch (SdkException e) {
                PenstockException failure = S3Failures.explain(e, path.toString(), S3Failures.GET);
                if (failure.kind() == PenstockException.Kind.TRANSIENT) {
                    throw failure;
                }
                return Optional.empty();
            }
        });
    }

    /** Starts a download that is tried only once. */
    Future<byte[]> startDownload(ObjectPath path, ListedObject object, long from, int length) {
        return downloads.submit(
                () -> direct.get(bucketUrls.computeIfAbsent(path.bucket(), this::urlOf), object, from, length)
                        .orElseGet(() -> get(path, object, from, length)));
    }

    /** What stands before the key in the URL of each of its objects. */
    private URI urlOf(String bucket) {
        return URI.create(client.utilities()
                        .getUrl(request -> request.bucket(bucket).key("key"))
                        .toString())
                .resolve(".");
    }

    static String rangeOf(long from, int length) {
        return "bytes=" + from + "-" + (from + length - 1);
    }

    /** Downloads part of an object under the retry policy. If that is no longer as it was listed, the failure is transient, and not retried here. */
    byte[] download(ObjectPath path, ListedObject object, long from, int length) {
        String url = path.urlOf(object.key());
        try {
            return context.retry(() -> call(url, S3Failures.GET, () -> get(path, object, from, length)));
        } catch (OutdatedListingException e) {
            throw PenstockException.transientFailure(url + " was overwritten or removed while it was being read")
                    .because(e);
        }
    }

    private byte[] get(ObjectPath path, ListedObject object, long from, int length) {
        GetObjectRequest request = GetObjectRequest.builder()
                .bucket(path.bucket())
                .key(object.key())
                .range(rangeOf(from, length))
                .build();
        try (ResponseInputStream<GetObjectResponse> body = client.getObject(request)) {
            if (ListedObject.versionOf(body.response().eTag()) != object.version()) {
                body.abort();
                throw new OutdatedListingException();
            }
            if (body.response().contentLength() != null && body.response().contentLength() != length) {
                body.abort();
                throw PenstockException.external(
                        "The store did not give the range that was asked of " + path.urlOf(object.key()));
            }
            byte[] bytes = new byte[length];
            ByteStreams.readFully(body, bytes);
            return bytes;
        } catch (IOException e) {
            throw SdkClientException.create("The download was cut short", e);
        } catch (SdkException e) {
            throw S3Failures.isOutdated(e) ? new OutdatedListingException() : e;
        }
    }

    private static <T> T call(String url, String permission, Supplier<T> request) {
        try {
            return request.get();
        } catch (SdkException e) {
            throw S3Failures.explain(e, url, permission);
        }
    }

    @Override
    public void close() {
        downloads.shutdownNow();
        client.close();
        http.close();
    }
}

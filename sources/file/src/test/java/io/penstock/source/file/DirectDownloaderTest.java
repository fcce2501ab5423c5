package io.penstock.source.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.regions.Region;

class DirectDownloaderTest {
    private static final AwsCredentialsProvider KEYS = () -> AwsBasicCredentials.create("id", "secret");
    private static final ListedObject OBJECT = new ListedObject("day 1/é+1.csv", 9, ListedObject.versionOf("v1"));

    private final List<SdkHttpRequest> requests = new ArrayList<>();

    /** Gives every request the same answer. */
    private final class FakeStore implements SdkHttpClient, ExecutableHttpRequest {
        private final SdkHttpResponse head;
        private final String body;

        FakeStore(int status, String etag, String body) {
            this.head = SdkHttpResponse.builder()
                    .statusCode(status)
                    .putHeader("ETag", '"' + etag + '"')
                    .putHeader("Content-Length", String.valueOf(body.length()))
                    .build();
            this.body = body;
        }

        @Override
        public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
            requests.add(request.httpRequest());
            return this;
        }

        @Override
        public HttpExecuteResponse call() {
            return HttpExecuteResponse.builder()
                    .response(head)
                    .responseBody(AbortableInputStream.create(new ByteArrayInputStream(body.getBytes(UTF_8))))
                    .build();
        }

        @Override
        public void abort() {}

        @Override
        public void close() {}
    }

    private static Optional<String> threeBytes(DirectDownloader downloader) throws IOException {
        return downloader
                .get(URI.create("http://127.0.0.1:9000/lake/"), OBJECT, 4, 3)
                .map(bytes -> new String(bytes, UTF_8));
    }

    @Test
    void aRangeIsAskedForUnderTheEncodedKeyAndSigned() throws IOException {
        assertThat(threeBytes(new DirectDownloader(new FakeStore(206, "v1", "abc"), KEYS, Region.EU_WEST_1)))
                .contains("abc");

        assertThat(requests.get(0).getUri()).hasToString("http://127.0.0.1:9000/lake/day%201/%C3%A9%2B1.csv");
        assertThat(requests.get(0).firstMatchingHeader("Range")).contains("bytes=4-6");
        assertThat(requests.get(0).firstMatchingHeader("Authorization").orElseThrow())
                .startsWith("AWS4-HMAC-SHA256 Credential=id/")
                .contains("/eu-west-1/s3/aws4_request");
    }

    @Test
    void anAnonymousRequestIsNotSigned() throws IOException {
        assertThat(threeBytes(new DirectDownloader(
                        new FakeStore(206, "v1", "abc"), AnonymousCredentialsProvider.create(), Region.EU_WEST_1)))
                .contains("abc");

        assertThat(requests.get(0).firstMatchingHeader("Authorization")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"301, v1, abc, 1", "403, v1, abc, 1", "206, v2, abc, 2", "200, v1, all of it, 2", "503, v1, abc, 2"})
    void anyOtherAnswerGivesNothingAndOnlyARefusalEndsItsUse(int status, String etag, String body, int sent)
            throws IOException {
        DirectDownloader downloader = new DirectDownloader(new FakeStore(status, etag, body), KEYS, Region.EU_WEST_1);

        assertThat(threeBytes(downloader)).isEmpty();
        assertThat(threeBytes(downloader)).isEmpty();
        assertThat(requests).hasSize(sent);
    }
}

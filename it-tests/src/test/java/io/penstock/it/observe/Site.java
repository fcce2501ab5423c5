package io.penstock.it.observe;

import io.penstock.it.fixture.Penstock;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The HTTP server of a pipeline that was started with {@code http.port = 0}. */
record Site(URI address) {
    private static final Pattern ANNOUNCEMENT = Pattern.compile("The status page is at (http://[\\d.:]+/)");
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    static Site of(Penstock.Running running) {
        running.awaitThat(() -> ANNOUNCEMENT.matcher(running.err()).find());
        return new Site(URI.create(ANNOUNCEMENT
                .matcher(running.err())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1)));
    }

    HttpResponse<String> get(String path) throws IOException, InterruptedException {
        return CLIENT.send(HttpRequest.newBuilder(address.resolve(path)).build(), HttpResponse.BodyHandlers.ofString());
    }

    /** The sum of a metric's series that have all the given texts among their labels; NaN if there is none. */
    double metric(String name, String... labels) throws IOException, InterruptedException {
        return get("/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith(name + " ") || line.startsWith(name + "{"))
                .filter(line -> Stream.of(labels).allMatch(line::contains))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .reduce(Double::sum)
                .orElse(Double.NaN);
    }
}

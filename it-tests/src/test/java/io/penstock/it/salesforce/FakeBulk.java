package io.penstock.it.salesforce;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.it.salesforce.Exchange.Reply;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The query jobs of Bulk API 2.0. */
final class FakeBulk {
    static final String JOBS = "/services/data/v65.0/jobs/query";

    private record Job(String header, List<String> lines, Queue<String> states) {}

    /** What new jobs report, in turn. The last stays. */
    volatile List<String> states = List.of("JobComplete");
    /** Whether results come uncompressed, in chunks of one byte. */
    volatile boolean trickles;

    /** Runs before each page but a job's first. */
    volatile Runnable beforeLaterPages = () -> {};

    /** Salesforce may return smaller pages than were asked for. */
    volatile int mostPageRows = Integer.MAX_VALUE;

    private final FakeOrg org;
    private final Map<String, Job> jobs = new ConcurrentHashMap<>();

    FakeBulk(FakeOrg org) {
        this.org = org;
    }

    void expireJobs() {
        jobs.clear();
    }

    Reply answer(Exchange request) {
        String[] path = request.path().substring(JOBS.length()).split("/");
        String token = request.headers().getFirst("Authorization").replaceFirst("^Bearer ", "");
        if (request.query().containsKey("locator")) {
            beforeLaterPages.run();
        }
        try {
            if (request.method().equals("POST")) {
                return org.answer("createJob", token, () -> create(request.body()));
            }
            return path.length == 2
                    ? org.answer("jobInfo", token, () -> info(path[1]))
                    : org.answer("jobResults", token, () -> results(job(path[1]), request.query()));
        } catch (Refusal refusal) {
            int status = Map.of("INVALID_SESSION_ID", 401, "REQUEST_LIMIT_EXCEEDED", 403, "NOT_FOUND", 404)
                    .getOrDefault(refusal.code, 400);
            return Reply.json(
                    status,
                    "[{\"errorCode\":\"%s\",\"message\":\"%s\"}]".formatted(refusal.code, refusal.getMessage()));
        }
    }

    private Job job(String id) {
        return Optional.ofNullable(jobs.get(id))
                .orElseThrow(() -> new Refusal("NOT_FOUND", "The requested resource does not exist"));
    }

    private Reply create(String body) {
        JsonNode request;
        try {
            request = new ObjectMapper().readTree(body);
        } catch (JsonProcessingException e) {
            throw new Refusal("JSON_PARSER_ERROR", "Unexpected character");
        }
        FakeQuery query = FakeQuery.run(org, request.path("query").asText());
        FakeObject object = query.object();
        if (!object.suitsBulk) {
            throw new Refusal("INVALIDENTITY", "Entity '" + object.name + "' is not supported by the Bulk API.");
        }
        if (query.fields().stream()
                .anyMatch(field -> field.isCompound() || field.type().equals("base64"))) {
            throw new Refusal("API_ERROR", "Selecting compound data not supported in Bulk Query");
        }
        boolean all = request.path("operation").asText().equals("queryAll");
        List<String> lines = query.ids().stream()
                .map(object.records::get)
                .filter(record -> all || !FakeObject.isDeleted(record))
                .map(record -> line(query.fields().stream().map(field -> object.text(record, field))))
                .toList();
        String id = "750" + org.nextId().substring(3);
        jobs.put(id, new Job(line(query.fields().stream().map(FakeField::name)), lines, new ArrayDeque<>(states)));
        return Reply.json(
                200,
                "{\"id\":\"" + id + "\",\"state\":\"UploadComplete\",\"contentType\":\"CSV\",\"lineEnding\":\"LF\"}");
    }

    private static String line(Stream<String> cells) {
        return cells.map(cell -> '"' + (cell == null ? "" : cell.replace("\"", "\"\"")) + '"')
                .collect(joining(",", "", "\n"));
    }

    private Reply info(String id) {
        Queue<String> pending = job(id).states();
        String state = pending.size() > 1 ? pending.remove() : pending.element();
        return Reply.json(
                200,
                "{\"id\":\"" + id + "\",\"state\":\"" + state
                        + (state.equals("Failed") ? "\",\"errorMessage\":\"Retried more than 15 times" : "") + "\"}");
    }

    private Reply results(Job job, Map<String, String> query) {
        if (job.states().size() > 1) {
            throw new Refusal("INVALIDJOBSTATE", "Job is not complete");
        }
        int from = query.containsKey("locator")
                ? Integer.parseInt(new String(Base64.getDecoder().decode(query.get("locator")), UTF_8))
                : 0;
        int to = Math.min(job.lines().size(), from + Math.min(mostPageRows, Integer.parseInt(query.get("maxRecords"))));
        String next = to == job.lines().size()
                ? "null"
                : Base64.getEncoder()
                        .withoutPadding()
                        .encodeToString(Integer.toString(to).getBytes(UTF_8));
        return new Reply(
                200,
                "text/csv",
                job.header() + String.join("", job.lines().subList(from, to)),
                Map.of(
                        "Sforce-Locator",
                        next,
                        "Sforce-NumberOfRecords",
                        Integer.toString(to - from),
                        "Sforce-Limit-Info",
                        "api-usage=" + org.requestsUsed + "/" + org.requestLimit),
                false);
    }
}

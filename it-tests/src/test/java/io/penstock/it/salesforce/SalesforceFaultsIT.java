package io.penstock.it.salesforce;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import io.penstock.it.fixture.Silences;
import io.penstock.it.salesforce.Exchange.Reply;
import io.penstock.spi.PenstockException;
import io.penstock.spi.PenstockException.Kind;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.TableName;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SalesforceFaultsIT extends OrgCase {
    private static Reply cut(Reply reply) {
        return new Reply(reply.status(), reply.type(), reply.body(), reply.headers(), true);
    }

    private static Reply maintenance(Reply unused) {
        return Reply.of(503, "text/html", "<html>We are down for maintenance.</html>");
    }

    @Test
    void aCopyOutlastsLimitsOutagesCutAnswersAndAnExpiredCursor() {
        oldAccounts(20);
        org.soap.mostPageRows = 3;
        org.refuse("queryAll", "REQUEST_LIMIT_EXCEEDED", "ConcurrentPerOrgLongTxn Limit exceeded");
        org.refuse("queryMore", "SERVER_UNAVAILABLE", "server temporarily unavailable");
        org.before("queryMore", () -> {});
        org.before("queryMore", () -> {});
        org.before("queryMore", () -> {});
        org.refuse("queryMore", "INVALID_QUERY_LOCATOR", "invalid query locator");
        org.tamper("queryMore", SalesforceFaultsIT::maintenance);
        org.tamper("queryMore", SalesforceFaultsIT::cut);
        org.tamper("queryAll", reply -> Reply.of(420, "text/html", "<html>We are setting things up.</html>"));
        org.tamper("queryAll", reply -> Reply.of(406, "text/html", ""));

        assertThat(follower.catchUp().assertEqual(account, "Name").sent()).hasSize(20);
        assertThat(org.soap.queries).anyMatch(query -> query.contains("WHERE Id > "));
    }

    @Test
    void anAnswerThatStallsIsAskedForAgain() {
        oldAccounts(1);
        CountDownLatch repeated = new CountDownLatch(1);
        org.before("queryAll", () -> Uninterruptibles.awaitUninterruptibly(repeated));
        org.before("queryAll", repeated::countDown);

        assertThat(follower.set("timeout", Duration.ofSeconds(2)).catchUp().sent())
                .hasSize(1);
    }

    @Test
    void aSpentDailyLimitIsStillTransientOnceItsRetriesAreOver() {
        oldAccounts(2);
        org.before("queryAll", () -> org.requestLimit = 0);
        assertFailure(
                follower.failure(), Kind.TRANSIENT, "TotalRequests Limit exceeded", "at Account", "poll-interval");
        assertThat(org.count("queryAll")).isEqualTo(5);

        org.requestLimit = 1000;
        follower.catchUp().assertEqual(account, "Name");
    }

    @Test
    void anOutageThatOutlastsItsRetriesIsLeftForTheRuntimeToWaitOut() {
        oldAccounts(2);
        IntStream.range(0, 5).forEach(i -> org.tamper("queryAll", SalesforceFaultsIT::maintenance));

        assertFailure(follower.failure(), Kind.TRANSIENT, "HTTP status 503", "at Account");

        follower.catchUp().assertEqual(account, "Name");
    }

    @ParameterizedTest
    @ValueSource(strings = {"QUERY_TIMEOUT", "REQUEST_RUNNING_TOO_LONG"})
    void aQueryThatStaysTooSlowIsTheFaultOfItsObjectAlone(String code) {
        oldAccounts(2);
        IntStream.range(0, 5).forEach(i -> org.refuse("queryAll", code, "Too slow"));

        PenstockException failure = follower.failure();

        assertFailure(failure, Kind.EXTERNAL, code);
        assertThat(failure.tables()).containsExactly(TableName.of("Account"));
    }

    @Test
    void soIsADeleteLogThatWasPurgedJustBeforeTheCopy() {
        oldAccounts(2);
        org.soap.logPurgedUntil = org.now();

        PenstockException failure = follower.failure();

        assertFailure(failure, Kind.EXTERNAL, "does not cover the overlap yet");
        assertThat(failure.tables()).containsExactly(TableName.of("Account"));
        org.advance(HOUR);
        follower.catchUp().assertEqual(account, "Name");
    }

    @Test
    void nearTheDailyLimitRequestsWaitForThePollInterval() {
        oldAccounts(2);
        org.requestLimit = 1000;
        org.requestsUsed.set(900);
        AtomicInteger polls = new AtomicInteger();

        assertThat(follower.runUntil(poll -> polls.incrementAndGet() == 4).events)
                .isEmpty();
        assertThat(follower.context.metrics().value("api_requests_used"))
                .isEqualTo(org.requestsUsed.get())
                .isEqualTo(903);

        follower.set("api-limit-percent", 95).catchUp().assertEqual(account, "Name");
    }

    @Test
    void aFaultThatKeepsComingBackIsReported() {
        oldAccounts(1);
        follower.catchUp();
        IntStream.range(0, 3).forEach(i -> org.refuse("queryAll", "INVALID_FIELD", "No such column 'Name'"));

        assertFailure(follower.failure(), Kind.EXTERNAL, "INVALID_FIELD: No such column 'Name'", "at Account");
    }

    @Test
    void aServerThatIsNotSalesforceIsNamed() {
        org.tamper("getUserInfo", reply -> Reply.of(302, "text/html", "<html>Moved</html>"));

        assertFailure(follower.failure(), Kind.EXTERNAL, "HTTP status 302", "My Domain");
    }

    @Test
    void aBulkCopyGoesOnInsideAPageOfTheSameJob() {
        List<String> ids = oldAccounts(1500);
        org.bulk.states = List.of("InProgress", "JobComplete");
        org.tamper("jobResults", SalesforceFaultsIT::cut);
        org.tamper("jobInfo", SalesforceFaultsIT::maintenance);
        org.before("jobResults", org.login::expireAll);
        follower.set("snapshot.api", "bulk", "snapshot.range-rows", 600).runUntilFirstBatch();
        account.update(ids.get(0), "Name", "after the job");
        account.purge(ids.get(1));

        assertThat(follower.set("snapshot.range-rows", 77)
                        .catchUp()
                        .assertEqual(account, "Name")
                        .sent())
                .hasSize(502);
        assertThat(org.count("createJob")).isOne();
    }

    @Test
    void aBulkCopyWhoseJobHasExpiredStartsAgain() {
        oldAccounts(1100);
        follower.set("snapshot.api", "bulk").runUntilFirstBatch();
        org.bulk.expireJobs();

        assertThat(follower.catchUp().assertEqual(account, "Name").boundaries())
                .containsExactly("WHOLE_TABLE RESTARTED", "WHOLE_TABLE FINISHED");
    }

    @Test
    void aFailedJobStopsThePipelineAndTheNextRunStartsAnother() {
        oldAccounts(2);
        org.bulk.states = List.of("Failed");
        assertFailure(
                follower.set("snapshot.api", "bulk").failure(), Kind.EXTERNAL, "Failed Retried more than 15 times");

        org.bulk.states = List.of("JobComplete");
        follower.catchUp().assertEqual(account, "Name");
    }

    @Test
    void aBulkPageThatLacksARecordIsNotTakenForWhole() {
        oldAccounts(3);
        org.tamper(
                "jobResults",
                reply -> new Reply(
                        200, reply.type(), reply.body().replaceFirst("[^\n]+\n$", ""), reply.headers(), false));
        assertFailure(follower.set("snapshot.api", "bulk").failure(), Kind.EXTERNAL, "2 of 3 records");

        follower.catchUp().assertEqual(account, "Name");
    }

    @Test
    void anObjectThatTheBulkApiRefusesIsCopiedByQueries() {
        oldAccounts(2);
        account.suitsBulk = false;

        assertThat(follower.set("snapshot.api", "bulk")
                        .catchUp()
                        .assertEqual(account, "Name")
                        .sent())
                .hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"API_ERROR", "LIMIT_EXCEEDED"})
    void soIsOneWhoseJobIsRefusedForItsFieldsOrForTheLimitOnJobs(String code) {
        oldAccounts(2);
        org.refuse("createJob", code, "No job");

        follower.set("snapshot.api", "bulk").catchUp().assertEqual(account, "Name");
    }

    @Test
    void aBulkPageThatIsShorterTheSecondTimeRepeatsNoRecord() {
        oldAccounts(1100);
        follower.set("snapshot.api", "bulk").runUntilFirstBatch();
        org.bulk.mostPageRows = 400;

        assertThat(follower.catchUp().assertEqual(account, "Name").sent()).hasSize(100);
    }

    @Test
    void aBulkPageThatLacksAFieldIsNotTakenForNulls() {
        oldAccounts(1);
        org.tamper(
                "jobResults",
                reply -> new Reply(200, reply.type(), reply.body().replace("Name", "Title"), reply.headers(), false));

        assertFailure(follower.set("snapshot.api", "bulk").failure(), Kind.EXTERNAL, "lacks the field Name");
    }

    @Test
    void aCursorThatEndedWithItsSessionGivesWayToANewQuery() {
        oldAccounts(5);
        org.soap.mostPageRows = 3;
        org.before("queryMore", org.login::expireAll);
        org.refuse("queryMore", "INVALID_SESSION_ID", "Session expired or invalid");

        assertThat(follower.catchUp().assertEqual(account, "Name").sent()).hasSize(5);
    }

    @Test
    void recordsThatShareTheIdOfNoRecordAreNotFoldedIntoOne() {
        String id = oldAccounts(1).get(0);
        org.tamper("queryAll", reply -> Reply.of(200, reply.type(), reply.body().replace(id, "000000000000000AAA")));

        assertFailure(follower.failure(), Kind.DATA, "no valid Id");
    }

    @Test
    void anOrgThatStopsAnsweringIsSilent() throws Exception {
        Settings settings = follower.set("poll-interval", Duration.ofMillis(10)).settings();

        Silences.assertReported(Follower.FACTORY, settings, meanwhile -> {
            synchronized (org) {
                meanwhile.run();
            }
        });
    }
}
